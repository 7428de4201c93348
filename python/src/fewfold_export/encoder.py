from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor, nn

from .config import Destination
from .errors import ExportError
from .graph import export_graph, run
from .modes import inference_copy
from .preprocess import describe
from .probe import Transform, draw_image, encoder_probe, pixels
from .reuse import save_encoder
from .trace import Signature
from .wrap import Wrap

Preprocess = str | Mapping[str, object]

SIGNATURE = Signature({"images": ["batch"]}, {"embeddings": ["batch"]})


@dataclass(frozen=True)
class Encoder:
    """An exported encoder, on which `export_scorer` builds."""

    name: str
    module: nn.Module
    transform: Transform
    shape: tuple[int, ...]  # of one image's embedding
    batch_statistics: bool
    destination: Destination


def export_encoder(
    name: str,
    module: nn.Module,
    transform: Transform,
    *,
    preprocess: Preprocess | None = None,
    batch_statistics: bool = False,
    config: str | Path = "adapters.json",
    folder: str | Path | None = None,
) -> Encoder:
    """Writes a verified graph, its probe, and the entry `encoders.NAME`.

    Args:
        module: Maps images [batch, C, H, W] to vectors or feature maps. It is left unchanged.
        transform: Your own test-time transform, from an RGB Pillow image to a tensor.
        preprocess: The same in fewfold's terms, where it cannot be read from `transform`.
        batch_statistics: Keep BatchNorm on the statistics of each batch, as in training mode.
        config: The adapters.json to create or extend.
        folder: Where the files go; beside `config` by default.
    """
    label = f'encoder "{name}"'
    destination = Destination(Path(config), Path(config).parent if folder is None else Path(folder))
    destination.check(name)
    steps = describe(transform) if preprocess is None else preprocess
    _check_transform(label, transform)

    images = [draw_image(seed) for seed in range(3)]
    batch = pixels(images, transform)
    [embeddings] = run(label, inference_copy(module, batch_statistics), [batch])
    if embeddings.dim() not in (2, 4) or len(embeddings) != len(batch):
        raise ExportError(
            f"{label} turns {list(batch.shape)} into {list(embeddings.shape)}, not into [batch, D] or "
            "[batch, C, h, w]; pool tokens with Wrap(module, lambda module, x: module(x)[:, 0]) or the like"
        )
    shape = tuple(embeddings.shape[1:])
    # Many encoders end in a bare squeeze(), which also drops the axis of a batch of one.
    steady = Wrap(module, lambda module, x: module(x).reshape(-1, *shape))
    graph = export_graph(label, steady, SIGNATURE, [[batch[:2]], [batch]], batch_statistics)

    entry = {
        "path": save_encoder(destination, name, graph),
        "preprocess": steps if isinstance(steps, str) else dict(steps),
        **({"batchStatistics": True} if batch_statistics else {}),
        "probe": destination.save(f"{name}-encoder.probe.json", encoder_probe(images, embeddings)),
    }
    destination.enter("encoders", name, entry)
    return Encoder(name, module, transform, shape, batch_statistics, destination)


def _check_transform(label: str, transform: Transform) -> None:
    tall, again, wide = (transform(draw_image(seed)) for seed in (0, 0, 1))
    if not (isinstance(tall, Tensor) and tall.dim() == 3 and tall.is_floating_point()):
        raise ExportError(f"{label}: the transform must return a float tensor [C, H, W]; add ToTensor()")
    if not tall.equal(again):
        raise ExportError(f"{label}: the transform is random; pass the one that you test with")
    if tall.shape != wide.shape:
        raise ExportError(
            f"{label}: the transform must give every image one size; add Resize((height, width)), "
            "which leaves images of that size as they are"
        )
