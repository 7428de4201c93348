"""Restates a torchvision transform as the `preprocess` of adapters.json."""

from collections.abc import Sequence
from typing import Any

import torch

from .errors import ExportError

# In the order in which fewfold applies them. `pixels` marks the step from an image to a tensor.
ORDER = ["color", "preCrop", "resize", "filter", "crop", "pixels", "mean", "std"]
FILTERS = {"bilinear", "bicubic", "lanczos", "nearest"}


def describe(transform: object) -> dict[str, object]:
    """Knows steps by name, so that torchvision is no dependency, and its v2 and timm's steps work too."""
    steps = getattr(transform, "transforms", [transform])
    names = [type(step).__name__ for step in steps]
    described: dict[str, object] = {}
    for index, (name, step) in enumerate(zip(names, steps, strict=True)):
        keys = _keys(name, step, before_resize="Resize" in names[index:])
        if not keys or any(ORDER.index(done) >= ORDER.index(key) for done in described for key in keys):
            raise ExportError(
                f"cannot tell what step {index + 1} of the transform ({name}) means to fewfold; "
                "pass preprocess= with a preset's name or the steps as adapters.json spells them"
            )
        described |= keys
    described.pop("pixels", None)
    return described


def _keys(name: str, step: Any, before_resize: bool) -> dict[str, object]:
    match name:
        case "Grayscale":
            return {"color": "gray"}
        case "Resize" if step.max_size is None and (filter_name := _filter(step.interpolation)) in FILTERS:
            return {"resize": _size(step.size), "filter": filter_name}
        case "CenterCrop":
            height, width = step.size
            return {"preCrop" if before_resize else "crop": height if height == width else [height, width]}
        case "ToTensor" | "MaybeToTensor":
            return {"pixels": True}
        case "Normalize":
            return {"mean": _numbers(step.mean), "std": _numbers(step.std)}
    return {}


def _filter(interpolation: object) -> str:
    return str(getattr(interpolation, "value", interpolation)).removesuffix("-exact")


def _size(size: int | Sequence[int]) -> int | list[int]:
    if isinstance(size, int):
        return size
    return size[0] if len(size) == 1 else list(size)


def _numbers(values: object) -> list[float]:
    return [
        float(f"{value:.7g}") for value in torch.as_tensor(values, dtype=torch.float64).flatten().tolist()
    ]
