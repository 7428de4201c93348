"""Exports a checkpoint of the FEAT authors' code, with no model code from the user."""

import math
from functools import partial
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn.functional import normalize

from .encoder import Encoder, Preprocess, export_encoder
from .errors import ExportError
from .feat_checkpoint import Checkpoint, read_checkpoint
from .feat_networks import ResNet12
from .feat_transforms import DATASETS, authors_transform
from .probe import Transform
from .scorer import export_scorer

DISTANCES = ("squared-euclidean", "projection")
# What each method fixes. Pre-training has no distance or temperature, so it gets a plain ProtoNet's.
OPTIONS: dict[str | None, dict[str, Any]] = {
    "pretrained": {"type": "protonet", "distance": "squared-euclidean", "temperature": 1},
    "protonet": {"type": "protonet", "distance": "squared-euclidean"},
    "matchnet": {"type": "matchingnet", "variant": "sha-lab", "distance": "projection"},
    "deepset": {"type": "deepset"},
    "feat": {"type": "feat"},
}
QUESTIONS = {
    "method": 'method="pretrained", "protonet" or "matchnet", since all three save the same keys',
    "distance": 'distance="squared-euclidean" if it was trained with --use_euclidean, or else "projection"',
    "temperature": "temperature=, the --temperature that it was trained with (their default is 1)",
    "dataset": 'dataset="MiniImageNet", "CUB" or "TieredImageNet", which sets how images are resized, '
    "or your own transform=",
}


def export_feat_checkpoint(
    name: str,
    path: str | Path,
    *,
    dataset: str | None = None,
    method: Literal["pretrained", "protonet", "matchnet", "deepset", "feat"] | None = None,
    distance: Literal["squared-euclidean", "projection"] | None = None,
    temperature: float | None = None,
    transform: Transform | None = None,
    preprocess: Preprocess | None = None,
    config: str | Path = "adapters.json",
    folder: str | Path | None = None,
) -> Encoder:
    """Writes an encoder and a scorer, both called `name`, from a ConvNet or ResNet-12 checkpoint.

    One error lists whatever is needed, is not in the file, and was not given.

    Args:
        dataset: What it was trained on, which selects the authors' transform: MiniImageNet, CUB or
            TieredImageNet. For any other, pass `transform`, and perhaps `preprocess`, as to `export_encoder`.
        method: How it was trained. The keys show this for FEAT, DeepSet and most pre-trained files.
        distance: `squared-euclidean` for their `--use_euclidean`, and `projection` without it.
        temperature: Their `--temperature`, which divides the scores.
    """
    checkpoint = read_checkpoint(path)
    trained_as = checkpoint.method if method is None else method.lower()
    _check_choice("method", trained_as, checkpoint.methods)
    _check_choice("distance", distance, DISTANCES)
    _check_choice("dataset", dataset and dataset.lower(), DATASETS)
    if temperature is not None and not (isinstance(temperature, int | float) and 0 < temperature < math.inf):
        raise ExportError(f"temperature must be a number above 0, not {temperature!r}")
    if dataset and transform:
        raise ExportError("pass dataset= for the authors' transform, or your own transform=, but not both")
    if dataset:
        transform, preset = authors_transform(dataset.lower(), isinstance(checkpoint.backbone, ResNet12))
        preprocess = preprocess or preset

    given: dict[str, Any] = {"distance": distance, "temperature": temperature}
    options = OPTIONS.get(trained_as, {}) | {key: value for key, value in given.items() if value}
    known = {"method": trained_as, "dataset": transform, **options}
    # Whether the distance and temperature are needed depends on the method.
    needed = ("dataset", "distance", "temperature") if trained_as else ("dataset", "method")
    if (missing := [QUESTIONS[key] for key in needed if not known.get(key)]) or not transform:
        raise ExportError("\n- ".join([f"{path} does not record how it was trained. Please pass:", *missing]))

    encoder = export_encoder(
        name, checkpoint.backbone, transform, preprocess=preprocess, config=config, folder=folder
    )
    export_scorer(
        name, encoder, head=checkpoint.head, reference=partial(_scores, checkpoint, options), **options
    )
    return encoder


def _check_choice(argument: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        allowed = " or ".join(f'"{choice}"' for choice in choices)
        raise ExportError(f'for this checkpoint, {argument} must be {allowed}, not "{value}"')


def _scores(checkpoint: Checkpoint, options: dict[str, Any], support: Tensor, queries: Tensor) -> Tensor:
    def compare(keys: Tensor) -> Tensor:
        is_projection = options["distance"] == "projection"
        return embedded @ normalize(keys).T if is_projection else -torch.cdist(embedded, keys).square()

    embedded: Tensor = checkpoint.backbone(queries)
    classes = torch.stack([checkpoint.backbone(shots) for shots in support])  # [way, shot, width]
    if options["type"] == "matchingnet":
        scores = torch.stack([compare(shots).sum(dim=1) for shots in classes], dim=1)
    else:
        prototypes = classes.mean(dim=1)
        scores = compare(prototypes if checkpoint.head is None else checkpoint.head(prototypes[None])[0])
    return scores / float(options["temperature"])
