"""Turns a module into an ONNX graph with dynamic axes, by whichever of PyTorch's exporters manages it."""

import io
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import onnx
import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Signature:
    """A graph's tensors, each with the names of its leading, dynamic axes."""

    inputs: Mapping[str, Sequence[str]]
    outputs: Mapping[str, Sequence[str]]


@torch.no_grad()
def trace(module: nn.Module, signature: Signature, inputs: Sequence[Tensor]) -> onnx.ModelProto:
    """The older exporter goes first: it acts alike in every PyTorch since 2.4, and is many times quicker."""
    example = tuple(tensor.clone() for tensor in inputs)  # forward() may work in place
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they tell what might go wrong, and verification finds what did
        try:
            return _with_tracer(module, signature, example)
        except RuntimeError:
            if torch.__version__ < "2.6":
                raise
            return _with_dynamo(module, signature, example)


def _with_tracer(module: nn.Module, signature: Signature, example: tuple[Tensor, ...]) -> onnx.ModelProto:
    tensors = {**signature.inputs, **signature.outputs}
    file: Any = io.BytesIO()
    torch.onnx.export(
        module,
        example,
        file,
        input_names=list(signature.inputs),
        output_names=list(signature.outputs),
        dynamic_axes={name: dict(enumerate(axes)) for name, axes in tensors.items()},
        opset_version=17,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def _with_dynamo(module: nn.Module, signature: Signature, example: tuple[Tensor, ...]) -> onnx.ModelProto:
    shapes = torch.export.ShapesCollection()  # type: ignore[no-untyped-call]
    for tensor, axes in zip(example, signature.inputs.values(), strict=True):
        shapes[tensor] = dict.fromkeys(range(len(axes)), torch.export.Dim.AUTO)
    program: Any = torch.onnx.export(
        torch.export.export(module, example, dynamic_shapes=shapes, strict=False),
        input_names=list(signature.inputs),
        output_names=list(signature.outputs),
        dynamo=True,
        verbose=False,
    )
    model: onnx.ModelProto = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, which differ from one script to the next
    return model
