"""The example's three networks, small enough to embed the whole dataset in a second or two."""

from torch import Tensor, nn
from torch.nn import functional

WIDTH = 64


def convolution(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs))


def stage(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(convolution(inputs, outputs), nn.MaxPool2d(2), nn.ReLU())


def conv4() -> nn.Sequential:
    """ProtoNet's encoder (Snell et al., 2017) with a narrower first stage: [B, 1, 28, 28] -> [B, 64]."""
    return nn.Sequential(stage(1, 32), stage(32, 64), stage(64, 64), stage(64, WIDTH), nn.Flatten())


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(convolution(width, width), nn.ReLU(), convolution(width, width))

    def forward(self, maps: Tensor) -> Tensor:
        return functional.relu(maps + self.branch(maps))


def resnet6() -> nn.Sequential:
    """The plug-in encoder, six convolutions with one shortcut: [B, 1, 28, 28] -> [B, 128]."""
    return nn.Sequential(
        stage(1, 32),
        stage(32, 64),
        Residual(64),
        stage(64, 64),
        convolution(64, 2 * WIDTH),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
    )


class Attention(nn.Module):
    """FEAT's head (Ye et al., 2020), in which prototypes attend to each other: [E, way, D] -> the same."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.mix = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.Dropout(0.5))
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, prototypes: Tensor) -> Tensor:
        queries, keys, values = self.project(prototypes).chunk(3, dim=-1)
        weights = (queries @ keys.transpose(1, 2) / WIDTH**0.5).softmax(dim=-1)
        adapted: Tensor = self.norm(prototypes + self.mix(weights @ values))
        return adapted
