"""The form that each scorer type expects of its head."""

import torch
from torch import nn

from .encoder import Encoder
from .errors import ExportError
from .graph import FROZEN_SIZE, export_graph, run, shapes
from .modes import inference_copy
from .trace import Signature

SET_FUNCTION = Signature({"prototypes": ["episodes", "way"]}, {"adapted": ["episodes", "way"]})
RELATION = Signature({"pairs": ["count"]}, {"relations": ["count"]})
CONTEXT = Signature(
    {"support": ["images"], "query": ["queries"]},
    {"support_in_context": ["images"], "query_in_context": ["queries"]},
)


def export_head(
    label: str, kind: str, head: nn.Module, encoder: Encoder, batch_statistics: bool, support: int | None
) -> bytes:
    """`support` is the size of the support set, where the scorer allows only one."""
    channels, *grid = encoder.shape
    if (kind == "relationnet") != (torch.Size(grid).numel() > 1):
        raise ExportError(
            f'{label}: encoder "{encoder.name}" gives {list(encoder.shape)} per image, '
            f"but {kind} needs {'a feature map' if kind == 'relationnet' else 'a vector; flatten or pool it'}"
        )
    advice = FROZEN_SIZE
    sizes: list[list[list[int]]]
    if kind in ("feat", "deepset"):
        signature = SET_FUNCTION
        sizes = [[[episodes, way, channels]] for episodes, way in ((2, 3), (3, 5), (1, 2))]
    elif kind == "matchingnet":
        signature = CONTEXT
        sizes = [[[support or s, channels], [q, channels]] for s, q in ((3, 2), (10, 4), (2, 1))]
        advice += ", or pass way= and shot= to allow one task alone"
    elif kind == "relationnet":
        signature = RELATION
        sizes = [[[pairs, 2 * channels, *grid]] for pairs in (4, 7)]
    else:
        raise ExportError(f"{label}: only feat, deepset, matchingnet and relationnet take one, not {kind}")

    generator = torch.Generator().manual_seed(0)
    examples = [[torch.randn(size, generator=generator) for size in inputs] for inputs in sizes]
    first = examples[0]
    wanted = shapes([torch.empty(len(first[0]), 1)] if kind == "relationnet" else first)
    actual = shapes(run(label, inference_copy(head, batch_statistics), first, len(signature.outputs)))
    if actual != wanted:
        raise ExportError(f"{label} must turn {shapes(first)} into {wanted}, not into {actual}")
    return export_graph(label, head, signature, examples, batch_statistics, advice)
