"""Turns pickled benchmarks, the usual download of miniImageNet, CIFAR-FS and FC100, into .npz files."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .errors import ExportError
from .pickles import load_arrays

Array = np.ndarray[Any, Any]
Source = Path | zipfile.Path

ENDINGS = (".pkl", ".pickle", ".pckl")
SPLITS = {
    "train": {"train", "training", "base"},
    "val": {"val", "valid", "validation"},
    "test": {"test", "testing", "novel"},
}
CIFAR_SHAPE = (3, 32, 32)


def convert(source: Path, out: Path) -> Iterator[str]:
    """Writes an .npz into `out` for each pickle of a file, folder or zip, and yields a line on each."""
    if not source.exists():
        raise ExportError(f"there is no {source}.")
    is_zip = source.suffix.lower() == ".zip" and zipfile.is_zipfile(source)
    files = (
        list(_pickles_in(zipfile.Path(source) if is_zip else source))
        if is_zip or source.is_dir()
        else [source]
    )
    if not files:
        raise ExportError(f"{source} holds no file that ends in {', '.join(ENDINGS)}.")
    targets: dict[Path, Source] = {}
    for file in files:
        stem = Path(file.name).stem
        splits = [split for split, words in SPLITS.items() if words & set(re.findall("[a-z]+", stem.lower()))]
        if len(splits) > 1 and len(files) > 1:  # train_phase_val: more images of the train classes
            yield f"Left out {file.name}: it is no split of the benchmark."
            continue
        target = out / f"{splits[0] if len(splits) == 1 else stem}.npz"
        if target in targets:
            raise ExportError(
                f"both {targets[target]} and {file} would become {target}. Convert them one by one."
            )
        if target.exists():
            raise ExportError(f"{target} exists already. Give --out another folder.")
        targets[target] = file

    for target, file in targets.items():
        with file.open("rb") as stream:
            images, labels = _images_and_labels(load_arrays(stream, str(file)), str(file))
        out.mkdir(parents=True, exist_ok=True)
        partial = target.with_suffix(".partial")
        with partial.open("wb") as written:
            np.savez(written, images=np.ascontiguousarray(images), labels=labels)
        partial.replace(target)
        yield f"{target}: {len(images)} images of {len(set(labels))} classes"


def _pickles_in(folder: Source) -> Iterator[Source]:
    entries: list[Source] = list(folder.iterdir())
    for entry in sorted(entries, key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _pickles_in(entry)
        elif entry.name.lower().endswith(ENDINGS):
            yield entry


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
                'and not "image_data" with "class_dict", or "data" with "labels"'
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
