"""Probes: images with PyTorch's answers to them, which `fewfold check` must reproduce."""

import base64
import io
import json
import random
from collections.abc import Callable, Sequence

import torch
from PIL import Image, ImageDraw
from torch import Tensor

Transform = Callable[[Image.Image], Tensor]


def draw_image(seed: int) -> Image.Image:
    """Flat shapes: a small PNG whose colours and edges show up a wrong channel order, crop or filter."""
    rng = random.Random(seed)
    width, height = (347, 281) if seed % 2 else (270, 331)
    image = Image.new("RGB", (width, height), "white")
    pen = ImageDraw.Draw(image)
    for _ in range(8):
        left, top = rng.randrange(-40, width - 40), rng.randrange(-40, height - 40)
        box = (left, top, left + rng.randrange(10, 160), top + rng.randrange(10, 160))
        pen.rectangle(box, fill=(rng.randrange(256), rng.randrange(256), rng.randrange(256)))
    return image


def pixels(images: Sequence[Image.Image], transform: Transform) -> Tensor:
    return torch.stack([transform(image.copy()) for image in images]).float()


def encoder_probe(images: Sequence[Image.Image], embeddings: Tensor) -> bytes:
    return _document(images=_pngs(images), embeddings=_rows(embeddings.flatten(1)))


def scorer_probe(
    support: Sequence[Sequence[Image.Image]], queries: Sequence[Image.Image], scores: Tensor
) -> bytes:
    return _document(
        support=[_pngs(shots) for shots in support], queries=_pngs(queries), scores=_rows(scores)
    )


def _pngs(images: Sequence[Image.Image]) -> list[str]:
    def png(image: Image.Image) -> str:
        file = io.BytesIO()
        image.save(file, "PNG")
        return base64.b64encode(file.getvalue()).decode()

    return [png(image) for image in images]


def _rows(matrix: Tensor) -> list[list[float]]:
    return [[float(f"{value:.6g}") for value in row] for row in matrix.tolist()]


def _document(**fields: object) -> bytes:
    return f"{json.dumps({'version': 1, **fields})}\n".encode()
