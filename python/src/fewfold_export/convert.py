"""Turns pickles into .npz files: image benchmarks, and the features of S2M2, PT-MAP and EASY."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from .checkpoints import load_tensors
from .errors import ExportError
from .features import Array, features_by_class, write_arrays
from .pickles import load_arrays

Source = Path | zipfile.Path

PICKLE = re.compile(r"\.(pkl|pickle|pckl|plk)$", re.IGNORECASE)
TENSOR = re.compile(r"\.pt\d*$", re.IGNORECASE)  # EASY numbers its runs, as in minifeatures1.pt11
SPLITS = {
    "train": {"train", "training", "base"},
    "val": {"val", "valid", "validation"},
    "test": {"test", "testing", "novel"},
}
CIFAR_SHAPE = (3, 32, 32)


def convert(source: Path, out: Path, split: Sequence[int] | None = None) -> Iterator[str]:
    """Writes an .npz into `out` for each pickle of a file, folder or zip, and yields a line on each."""
    if not source.exists():
        raise ExportError(f"there is no {source}.")
    is_zip = source.suffix.lower() == ".zip" and zipfile.is_zipfile(source)
    files: list[Source] = [source]
    if is_zip or source.is_dir():
        folder = zipfile.Path(source) if is_zip else source
        # Beside a benchmark's images, a .pt is more likely a model.
        files = list(_files_in(folder, PICKLE)) or list(_files_in(folder, TENSOR))
    if not files:
        raise ExportError(f"{source} holds no file that ends in .pkl, .pickle, .pckl, .plk or .pt.")
    if split is not None:
        if len(files) > 1 or not TENSOR.search(files[0].name):
            raise ExportError(f"--split divides one .pt file, which {source} is not.")
        yield from _divide(files[0], out, split)
        return
    targets: dict[Path, Source] = {}
    for file in files:
        stem = Path(file.name).stem
        splits = [name for name, words in SPLITS.items() if words & set(re.findall("[a-z]+", stem.lower()))]
        if len(splits) > 1 and len(files) > 1:  # train_phase_val: more images of the train classes
            yield f"Left out {file.name}: it is no split of the benchmark."
            continue
        target = out / f"{splits[0] if len(splits) == 1 else stem}.npz"
        if target in targets:
            raise ExportError(
                f"both {targets[target]} and {file} would become {target}. Convert them one by one."
            )
        targets[_unused(target)] = file

    for target, file in targets.items():
        yield _write(target, _arrays_of(file))


def _divide(file: Source, out: Path, counts: Sequence[int]) -> Iterator[str]:
    """EASY stores the train, val and test classes one after another."""
    classes = _classes_of_tensor(file)
    if len(counts) != len(SPLITS) or min(counts) < 0 or sum(counts) != len(classes):
        raise ExportError(
            f"--split must be three counts that add up to the {len(classes)} classes of {file}."
        )
    parts = {}
    for name, count, end in zip(SPLITS, counts, accumulate(counts), strict=True):
        if count > 0:
            parts[_unused(out / f"{name}.npz")] = _features(classes[end - count : end], file)
    for target, arrays in parts.items():
        yield _write(target, arrays)


def _unused(target: Path) -> Path:
    if target.exists():
        raise ExportError(f"{target} exists already. Give --out another folder.")
    return target


def _write(target: Path, arrays: dict[str, Array]) -> str:
    write_arrays(target, **arrays)
    labels = arrays["labels"]
    return (
        f"{target}: {len(labels)} {'images' if 'images' in arrays else 'rows'} of {len(set(labels))} classes"
    )


def _files_in(folder: Source, ending: re.Pattern[str]) -> Iterator[Source]:
    entries: list[Source] = list(folder.iterdir())
    for entry in sorted(entries, key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _files_in(entry, ending)
        elif ending.search(entry.name):
            yield entry


def _arrays_of(file: Source) -> dict[str, Array]:
    if TENSOR.search(file.name):
        return _features(_classes_of_tensor(file), file)
    with file.open("rb") as stream:
        content = load_arrays(stream, str(file))
    if isinstance(content, dict) and content and all(map(_is_rows, content.values())):
        return _features([(_text(label), rows) for label, rows in content.items()], file)
    images, labels = _images_and_labels(content, str(file))
    return {"images": np.ascontiguousarray(images), "labels": labels}


def _is_rows(value: object) -> bool:
    if isinstance(value, list):
        return all(isinstance(row, np.ndarray) and row.ndim == 1 for row in value)
    return isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind == "f"


def _classes_of_tensor(file: Source) -> list[tuple[str, Any]]:
    with file.open("rb") as stream:
        tensor = load_tensors(stream, str(file))
    if not (isinstance(tensor, Tensor) and tensor.dim() == 3):
        raise ExportError(f"cannot convert {file}: it is not one tensor of [classes, images, values].")
    return [(str(label), rows) for label, rows in enumerate(tensor.detach().float().numpy())]


def _features(classes: Sequence[tuple[str, Any]], file: Source) -> dict[str, Array]:
    try:
        return features_by_class(classes)
    except (TypeError, ValueError) as error:
        raise ExportError(f"cannot convert {file}: {error}.") from error


def _images_and_labels(content: object, name: str) -> tuple[Array, Array]:
    fields = {_text(key): value for key, value in content.items()} if isinstance(content, dict) else {}
    try:
        if {"image_data", "class_dict"} <= fields.keys():
            pairs = sorted(
                (row, _text(label)) for label, rows in fields["class_dict"].items() for row in rows
            )
            images = np.asarray(fields["image_data"])[[row for row, _ in pairs]]
            labels = [label for _, label in pairs]
        elif {"data", "labels"} <= fields.keys():
            names = {number: label for label, number in fields.get("catname2label", {}).items()}
            images = np.asarray(fields["data"])
            labels = [_text(names.get(label, label)) for label in np.ravel(fields["labels"]).tolist()]
        else:
            raise ExportError(
                f"it has {', '.join(list(fields)[:10]) or 'no keys'}, "
                'and not "image_data" with "class_dict", "data" with "labels", '
                "or a list of vectors for each class"
            )
        if images.shape[1:] == (np.prod(CIFAR_SHAPE),) and images.dtype == np.uint8:
            images = images.reshape(-1, *CIFAR_SHAPE)
        if images.ndim not in (3, 4) or len(images) != len(labels):
            raise ExportError(f"an array of shape {images.shape} is not {len(labels)} images")
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise ExportError(f"cannot convert {name}: {error}.") from error
    return images, np.array(labels)


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
