"""Stored embeddings for `fewfold compare --features`: from a module or from a pickle."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .errors import ExportError
from .modes import borrowed
from .untrained import warning_if_untrained

Array = np.ndarray[Any, Any]


def save_features(path: str | Path, module: nn.Module, loader: Iterable[Sequence[Any]]) -> None:
    """Writes one split's embeddings and labels as an .npz.

    Args:
        path: Name it for its split, as in `features/test.npz`.
        module: Maps a batch to one embedding for each item. It runs in test mode, on its own device.
        loader: Gives (inputs, labels). Numbers become names where its dataset lists its classes.
    """
    path = Path(path)
    if path.suffix != ".npz":
        raise ExportError(f"{path} must end in .npz")
    device = next((parameter.device for parameter in module.parameters()), None)
    blocks: list[Array] = []
    labels: list[Any] = []
    with borrowed(module, batch_statistics=False), warning_if_untrained("the module", module):
        for inputs, own, *_ in loader:
            output = module(inputs.to(device) if isinstance(inputs, Tensor) else inputs)
            if not (isinstance(output, Tensor) and output.dim() > 1 and len(output) == len(own)):
                found = list(output.shape) if isinstance(output, Tensor) else f"a {type(output).__name__}"
                raise ExportError(
                    f"the module gives {found} for a batch of {len(own)}, not [batch, D]; "
                    "Wrap(module, lambda module, x: ...) calls it another way"
                )
            blocks.append(output.to("cpu", torch.float32, copy=True).numpy())
            labels += own.tolist() if isinstance(own, Tensor) else own
    if not blocks:
        raise ExportError("the loader gives no batch")
    dataset = getattr(loader, "dataset", None)
    names = getattr(dataset, "classes", None) or getattr(dataset, "class_names", None) or []
    if len(set(names)) == len(names) and set(labels) <= set(range(len(names))):
        labels = [names[int(label)] for label in labels]
    features = _stacked([row for block in blocks for row in block], labels)
    write_arrays(path, features=features, labels=np.array([str(label) for label in labels]))


def features_by_class(classes: Iterable[tuple[str, Any]]) -> dict[str, Array]:
    """The arrays of an .npz, from each class's name and rows."""
    pairs = [(name, np.asarray(row, np.float32)) for name, rows in classes for row in rows]
    labels = [name for name, _ in pairs]
    features = _stacked([row for _, row in pairs], labels)
    if features.ndim != 2:
        raise ExportError(f"a row has the shape {features.shape[1:]}, and is no vector of features")
    return {"features": features, "labels": np.array(labels)}


def write_arrays(path: Path, **arrays: Any) -> None:
    """An interrupted write leaves no file that looks whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as written:
        np.savez(written, **arrays)
    partial.replace(path)


def _stacked(rows: Sequence[Array], labels: Sequence[object]) -> Array:
    for number, (row, label) in enumerate(zip(rows, labels, strict=True)):
        where = f'row {number}, of class "{label}",'
        if row.shape != rows[0].shape:
            raise ExportError(f"{where} has the shape {row.shape}, and row 0 has {rows[0].shape}")
        if not np.isfinite(row).all():
            raise ExportError(f"{where} has NaN or infinity")
    return np.stack(rows)
