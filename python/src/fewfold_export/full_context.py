"""Full context embeddings (Vinyals et al., 2016) as EasyFSL computes them, with one step per support image.

Traced whole, the graph would always take as many steps as the example had images, and answer wrongly without
an error. So one step is traced, and becomes the body of an ONNX Loop.
"""

from collections.abc import Sequence

import onnx
import torch
from onnx.helper import make_graph, make_node, make_tensor_value_info
from torch import Tensor, nn

from .trace import Signature, trace
from .wrap import Wrap

ROWS = ["queries"]
STEP = Signature(
    {"support": ["images"], "query": ROWS, "hidden": ROWS, "memory": ROWS},
    {"next_hidden": ROWS, "next_memory": ROWS},
)


class FullContext(nn.Module):
    """(support [S, D], query [Q, D]) -> both in context."""

    def __init__(self, lstm: nn.Module, cell: nn.Module) -> None:
        super().__init__()
        self.lstm = lstm
        self.cell = cell

    def forward(self, support: Tensor, query: Tensor) -> tuple[Tensor, Tensor]:
        support, memory = self.start(support, query)
        hidden = query
        for _ in range(len(support)):
            hidden, memory = self.step(support, query, hidden, memory)
        return support, hidden

    def start(self, support: Tensor, query: Tensor) -> tuple[Tensor, Tensor]:
        forwards, backwards = self.lstm(support[None])[0][0].chunk(2, dim=1)
        return support + forwards + backwards, torch.zeros_like(query)

    def step(self, support: Tensor, query: Tensor, hidden: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        read = (hidden @ support.T).softmax(dim=1) @ support
        hidden, memory = self.cell(torch.cat((query, read), dim=1), (hidden, memory))
        return hidden + query, memory

    def to_onnx(self, signature: Signature, inputs: Sequence[Tensor]) -> onnx.ModelProto:
        _, query_in = signature.inputs
        support_out, query_out = signature.outputs
        support, query = inputs
        start = Signature(signature.inputs, {support_out: ["images"], "blank": ROWS})
        model = trace(Wrap(self, FullContext.start), start, inputs)
        step = trace(Wrap(self, FullContext.step), STEP, [support, query, query, query]).graph
        step = onnx.compose.add_prefix_graph(step, "step/")

        scalars = {
            "index": onnx.TensorProto.INT64,
            "go": onnx.TensorProto.BOOL,
            "again": onnx.TensorProto.BOOL,
        }
        index, go, again = (make_tensor_value_info(name, kind, []) for name, kind in scalars.items())
        aliases = {"again": "go", "step/support": support_out, "step/query": query_in}
        nodes = [*(make_node("Identity", [source], [alias]) for alias, source in aliases.items()), *step.node]
        body = make_graph(
            nodes, "step", [index, go, *step.input[2:]], [again, *step.output], step.initializer
        )
        model.graph.node.extend(
            [
                make_node("Shape", [support_out], ["length"], end=1),
                make_node("Squeeze", ["length"], ["steps"]),
                make_node("Loop", ["steps", "", query_in, "blank"], [query_out, "memory"], body=body),
            ]
        )
        return model
