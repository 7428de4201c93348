"""The test-time transforms of the FEAT authors' code, written with Pillow so as not to need torchvision."""

from functools import partial

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from .probe import Transform

DATASETS = ("miniimagenet", "cub", "tieredimagenet")
SIDE, SHORT_SIDE = 84, 92
IMAGENET = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])  # mean and standard deviation
RESNET12 = torch.tensor([[120.39586422, 115.59361427, 104.54012653], [70.68188272, 68.27635443, 72.54505529]])


def authors_transform(dataset: str, is_resnet: bool) -> tuple[Transform, str]:
    """The transform, and the name of the preset that does the same in fewfold."""
    is_tiered = dataset == "tieredimagenet"
    preset = f"sha-lab-{'tiered-' if is_tiered else ''}{'resnet12' if is_resnet else 'conv4'}"
    return partial(_transform, is_tiered, RESNET12 / 255 if is_resnet else IMAGENET), preset


def _transform(is_tiered: bool, statistics: Tensor, image: Image.Image) -> Tensor:
    width, height = (SIDE if is_tiered else SHORT_SIDE * side // min(image.size) for side in image.size)
    left, top = round((width - SIDE) / 2), round((height - SIDE) / 2)
    square = image.resize((width, height), Image.Resampling.BILINEAR).crop(
        (left, top, left + SIDE, top + SIDE)
    )
    mean, deviation = statistics
    normalised: Tensor = (torch.from_numpy(np.array(square)) / 255 - mean) / deviation
    return normalised.permute(2, 0, 1)
