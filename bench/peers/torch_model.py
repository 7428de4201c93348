"""A convolutional ONNX graph as PyTorch calls, so that both sides run the very same weights."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
import torch.nn.functional as F
from onnx import helper, numpy_helper
from torch import Tensor

OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": lambda _, a, b: a + b,
    "BatchNormalization": lambda at, x, w, b, mean, var: F.batch_norm(x, mean, var, w, b, eps=at["epsilon"]),
    "Cast": lambda _, x: x,  # the weights are made float32 once, as they load
    "Conv": lambda at, x, w, b=None: F.conv2d(x, w, b, at["strides"], at["pads"][:2]),
    "Flatten": lambda _, x: x.flatten(1),
    "GlobalAveragePool": lambda _, x: F.adaptive_avg_pool2d(x, 1),
    "MaxPool": lambda at, x: F.max_pool2d(x, at["kernel_shape"], at["strides"], at["pads"][:2]),
    "Relu": lambda _, x: x.relu_(),
}


def channels_last(tensor: Tensor) -> Tensor:
    """The layout in which PyTorch's CPU convolutions are fastest."""
    return tensor.contiguous(memory_format=torch.channels_last) if tensor.ndim == 4 else tensor


def load_model(path: Path) -> Callable[[Tensor], Tensor]:
    graph = onnx.load(path).graph
    weights = {
        w.name: channels_last(torch.tensor(numpy_helper.to_array(w)).float()) for w in graph.initializer
    }
    attributes: list[dict[str, Any]] = [
        {each.name: helper.get_attribute_value(each) for each in node.attribute} for node in graph.node
    ]

    def forward(images: Tensor) -> Tensor:
        values = {**weights, graph.input[0].name: channels_last(images)}
        for node, at in zip(graph.node, attributes, strict=True):
            values[node.output[0]] = OPERATORS[node.op_type](at, *(values[name] for name in node.input))
        return values[graph.output[0].name]

    return forward
