from collections.abc import Callable
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from .encoder import Encoder
from .errors import ExportError
from .heads import export_head
from .modes import borrowed
from .probe import draw_image, pixels, scorer_probe

Reference = Callable[[Tensor, Tensor], Tensor]

# No weight or graph shows these, and a default would be wrong without any error.
REQUIRED = {
    "feat": ["head", "distance", "temperature"],
    "deepset": ["head", "distance", "temperature"],
    "relationnet": ["head", "pool"],
}


def export_scorer(
    name: str,
    encoder: Encoder,
    *,
    type: str,
    head: nn.Module | None = None,
    reference: Reference | None = None,
    way: int | None = None,
    shot: int | None = None,
    batch_statistics: bool | None = None,
    **options: str | float | bool,
) -> None:
    """Writes the entry `scorers.NAME`, with a verified graph of `head` and a probe of `reference`.

    Args:
        type: The scorer type, such as `protonet`, `feat` or `simforest`.
        head: The learned part that follows the encoder, if there is one. It is left unchanged.
        reference: Your own model's scores [queries, way] for support images [way, shot, C, H, W] and query
            images [queries, C, H, W]. `fewfold check` must reproduce them.
        way: The only number of classes that the model accepts.
        shot: The only number of shots that the model accepts.
        batch_statistics: As in `export_encoder`, for a RelationNet head. The encoder's by default.
        options: The type's options, as adapters.json spells them.
    """
    label = f'scorer "{name}"'
    destination = encoder.destination
    destination.check(name)
    given = {"head": head, **options}
    if missing := [key for key in REQUIRED.get(type, []) if given.get(key) is None]:
        raise ExportError(f"{label}: pass {' and '.join(missing)}, as the {type} model was trained")
    if batch_statistics is None:
        batch_statistics = encoder.batch_statistics and type == "relationnet"

    files: dict[str, tuple[str, bytes]] = {}
    if head is not None:
        support = way * shot if way and shot else None
        graph = export_head(f"the head of {label}", type, head, encoder, batch_statistics, support)
        files["head"] = (f"{name}-head.onnx", graph)
    if reference is not None:
        with (
            borrowed(encoder.module, encoder.batch_statistics),
            nullcontext() if head is None else borrowed(head, batch_statistics),
        ):
            # By default shot is neither 1 nor the way: either would hide a wrong order of the support rows.
            probe = _probe(
                label, reference, encoder, way or (4 if shot == 3 else 3), shot or (3 if way == 2 else 2)
            )
        files["probe"] = (f"{name}-scorer.probe.json", probe)

    limits = {"way": way, "shot": shot, "batchStatistics": batch_statistics}
    entry = {
        "type": type,
        "encoder": encoder.name,
        **options,
        **{key: value for key, value in limits.items() if value},
        **{key: destination.save(*file) for key, file in files.items()},
    }
    destination.enter("scorers", name, entry)


def _probe(label: str, reference: Reference, encoder: Encoder, way: int, shot: int) -> bytes:
    support = [[draw_image(c * shot + k) for k in range(shot)] for c in range(way)]
    # One per class, since many models expect that of a batch of queries; and twice over, since a square
    # matrix of scores could be transposed unnoticed.
    queries = [draw_image(way * shot + q) for q in range(2 * way)]
    like = next(encoder.module.parameters(), torch.empty(0))  # the model's own device and precision
    scores = reference(
        torch.stack([pixels(shots, encoder.transform) for shots in support]).to(like),
        pixels(queries, encoder.transform).to(like),
    )
    if not isinstance(scores, Tensor) or scores.shape != (len(queries), way) or not scores.isfinite().all():
        raise ExportError(
            f"{label}: reference must return a finite tensor [{len(queries)}, {way}], with a row per query "
            f"and a column per class, not {scores!r:.200}"
        )
    return scorer_probe(support, queries, scores)
