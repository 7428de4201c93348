"""Images and episodes for training. Only the train and val classes are ever read."""

import io
import zipfile
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Literal

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional
from torchvision.transforms.functional import to_tensor

EXAMPLE = Path(__file__).parent.parent


def transform(image: Image.Image) -> Tensor:
    """Ink is 1 and paper 0."""
    pixels: Tensor = to_tensor(image.convert("L").resize((28, 28), Image.Resampling.BILINEAR))
    return 1 - pixels


def load(split: Literal["train", "val"]) -> list[Tensor]:
    """One [images, 1, 28, 28] tensor per class."""
    classes = defaultdict(list)
    with zipfile.ZipFile(EXAMPLE / "glyphs.zip") as archive:
        for name in archive.namelist():
            if name.startswith(f"{split}/"):
                image = Image.open(io.BytesIO(archive.read(name)))
                classes[PurePosixPath(name).parent].append(transform(image))
    return [torch.stack(images) for images in classes.values()]


def sample(classes: list[Tensor], way: int, images: int) -> Tensor:
    """[way, images, ...], drawn without replacement."""
    chosen = (classes[index] for index in torch.randperm(len(classes))[:way])
    return torch.stack([rows[torch.randperm(len(rows))[:images]] for rows in chosen])


def augment(episode: Tensor) -> Tensor:
    """Warps each image of [way, images, 1, 28, 28] a little. No flips: they turn one glyph into another."""
    images = episode.flatten(0, 1)
    warps = torch.eye(2, 3) + 0.15 * (2 * torch.rand(len(images), 2, 3) - 1)
    grid = functional.affine_grid(warps, list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid, align_corners=False)


def logits(embeddings: Tensor, shot: int, head: nn.Module) -> tuple[Tensor, Tensor]:
    """Negative squared distances and true classes for [E, way, shot + query, D] embeddings."""
    episodes, way, images, _ = embeddings.shape
    prototypes = head(embeddings[:, :, :shot].mean(dim=2))
    queries = embeddings[:, :, shot:].flatten(1, 2)
    truth = torch.arange(way).repeat_interleave(images - shot).repeat(episodes)
    return -torch.cdist(queries, prototypes).square().flatten(0, 1), truth


@torch.no_grad()
def accuracy(embedded: list[Tensor], head: nn.Module) -> float:
    """5-way 1-shot accuracy, on the same 500 episodes at every call."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        scores, truth = logits(torch.stack([sample(embedded, 5, 16) for _ in range(500)]), 1, head)
    return (scores.argmax(dim=1) == truth).float().mean().item()
