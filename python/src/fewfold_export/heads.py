"""The form that each scorer type expects of its head."""

from collections.abc import Sequence

import torch
from torch import nn

from .errors import ExportError
from .graph import Signature, export_graph, run
from .modes import inference_copy

SET_FUNCTION = Signature(
    {"prototypes": ["episodes", "way"]}, {"adapted": ["episodes", "way"]}, rows_are_independent=True
)
RELATION = Signature({"pairs": ["count"]}, {"relations": ["count"]}, rows_are_independent=True)
CONTEXT = Signature(
    {"support": ["images"], "query": ["queries"]},
    {"support_in_context": ["images"], "query_in_context": ["queries"]},
    rows_are_independent=False,
    advice="a loop over the support set was probably unrolled: "
    "script it with torch.jit.script, or pass way= and shot= to allow that task alone",
)


def export_head(
    label: str, kind: str, head: nn.Module, shape: Sequence[int], batch_statistics: bool, support: int | None
) -> bytes:
    """`shape` is one embedding's; `support` is the size of the support set, if the scorer allows only one."""
    width = torch.Size(shape).numel()
    sizes: list[list[tuple[int, ...]]]
    outputs: list[tuple[int, ...]]
    if kind in ("feat", "deepset"):
        signature, sizes = SET_FUNCTION, [[(2, 3, width)], [(3, 5, width)], [(1, 2, width)]]
        outputs = sizes[0]
    elif kind == "matchingnet":
        signature = CONTEXT
        sizes = [[(support or s, width), (q, width)] for s, q in ((3, 2), (10, 4), (2, 1))]
        outputs = sizes[0]
    elif kind == "relationnet":
        pair = (2 * shape[0], *shape[1:])
        signature, sizes, outputs = RELATION, [[(4, *pair)], [(7, *pair)]], [(4, 1)]
    else:
        raise ExportError(f"{label}: only feat, deepset, matchingnet and relationnet take one, not {kind}")

    generator = torch.Generator().manual_seed(0)
    examples = [[torch.randn(size, generator=generator) for size in inputs] for inputs in sizes]
    actual = run(label, inference_copy(head, batch_statistics), examples[0], len(outputs))
    if [tuple(tensor.shape) for tensor in actual] != outputs:
        raise ExportError(
            f"{label} must turn {sizes[0]} into {outputs}, not into {[tuple(t.shape) for t in actual]}"
        )
    return export_graph(label, head, signature, examples, batch_statistics)
