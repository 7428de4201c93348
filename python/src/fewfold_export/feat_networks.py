"""The test-time networks of the FEAT authors' code (github.com/Sha-Lab/FEAT), under their key names."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


class ConvNet(nn.Sequential):
    """[batch, 3, 84, 84] -> [batch, 64]"""

    width = 64

    def __init__(self) -> None:
        blocks = [
            nn.Sequential(nn.Conv2d(inputs, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(), nn.MaxPool2d(2))
            for inputs in (3, 64, 64, 64)
        ]
        super().__init__(*blocks, nn.MaxPool2d(5), nn.Flatten())


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(inputs, width, 3, padding=1, bias=False), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width)
        self.conv3, self.bn3 = nn.Conv2d(width, width, 3, padding=1, bias=False), nn.BatchNorm2d(width)
        self.downsample = nn.Sequential(nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width))
        self.relu = nn.LeakyReLU(0.1)

    def forward(self, maps: Tensor) -> Tensor:
        hidden = self.relu(self.bn1(self.conv1(maps)))
        hidden = self.relu(self.bn2(self.conv2(hidden)))
        return functional.max_pool2d(self.relu(self.bn3(self.conv3(hidden)) + self.downsample(maps)), 2)


class ResNet12(nn.Sequential):
    """[batch, 3, 84, 84] -> [batch, 640]"""

    width = 640

    def __init__(self) -> None:
        super().__init__()
        for number, (inputs, width) in enumerate(pairwise((3, 64, 160, 320, 640)), start=1):
            self.add_module(f"layer{number}", nn.Sequential(ResidualBlock(inputs, width)))
        self.pool = nn.AvgPool2d(5, stride=1)
        self.flatten = nn.Flatten()


class Attention(nn.Module):
    """FEAT's head: one layer of self-attention over the prototypes, [episodes, way, width]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.w_qs, self.w_ks, self.w_vs = (nn.Linear(width, width, bias=False) for _ in range(3))
        self.fc = nn.Linear(width, width)
        self.layer_norm = nn.LayerNorm(width)

    def forward(self, prototypes: Tensor) -> Tensor:
        affinity = self.w_qs(prototypes) @ self.w_ks(prototypes).transpose(1, 2)  # [episodes, way, way]
        attention = (affinity / self.fc.in_features**0.5).softmax(dim=2)
        adapted: Tensor = self.layer_norm(prototypes + self.fc(attention @ self.w_vs(prototypes)))
        return adapted


class SetFunction(nn.Module):
    """DeepSet's head: moves each prototype by a function of itself and the maximum of the others."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gen1, self.gen2 = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.gen3, self.gen4 = nn.Linear(2 * width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, prototypes: Tensor) -> Tensor:
        # The authors set a class's own row to zero and keep it, so the maximum is never negative.
        others = 1 - torch.eye(prototypes.shape[1])[:, :, None]  # [way, way, 1]
        rest = self.gen2(self.gen1((prototypes[:, None] * others).amax(dim=2)).relu())
        change: Tensor = self.gen4(self.gen3(torch.cat((prototypes, rest), dim=2)).relu())
        return prototypes + change
