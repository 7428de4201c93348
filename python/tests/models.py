"""Small models of each family, with their authors' key names. The recipes in docs/export.md import them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 16


def block(inputs: int, outputs: int = WIDTH, padding: int = 1, pool: bool = True) -> nn.Sequential:
    layers = [nn.Conv2d(inputs, outputs, 3, padding=padding), nn.BatchNorm2d(outputs), nn.LeakyReLU(0.1)]
    return nn.Sequential(*layers, nn.MaxPool2d(2) if pool else nn.Identity())


def embed(encoder: nn.Module, support: Tensor) -> Tensor:
    """[way, shot, C, H, W] -> [way, shot, ...]"""
    embeddings: Tensor = encoder(support.flatten(0, 1))
    return embeddings.view(*support.shape[:2], *embeddings.shape[1:])


class Conv4(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(block(3), block(WIDTH), block(WIDTH), block(WIDTH))

    def forward(self, images: Tensor) -> Tensor:
        maps: Tensor = self.encoder(images)
        return maps.mean((2, 3))


class SetFunction(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gen1, self.gen2 = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.gen3, self.gen4 = nn.Linear(2 * WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)

    def forward(self, prototypes: Tensor) -> Tensor:
        others = 1 - torch.eye(prototypes.shape[1])[:, :, None]
        rest = self.gen2(self.gen1((prototypes[:, None] * others).amax(dim=2)).relu())
        change: Tensor = self.gen4(self.gen3(torch.cat((prototypes, rest), dim=2)).relu())
        return prototypes + change


class DeepSet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Conv4()
        self.set_func = SetFunction()

    def forward(self, support: Tensor, queries: Tensor) -> Tensor:
        prototypes = self.set_func(embed(self.encoder, support).mean(dim=1)[None])[0]
        return -torch.cdist(self.encoder(queries), prototypes).square() / 64


class InfoPatch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.base = nn.Sequential(block(3), block(WIDTH), block(WIDTH, pool=False))
        self.clasifier = nn.Conv2d(WIDTH, 64, 1)  # spelt so, and used only in training

    def forward(self, support: Tensor, queries: Tensor) -> Tensor:
        prototypes = embed(self.base, support).mean((1, 3, 4))
        return 7 * functional.normalize(self.base(queries).mean((2, 3))) @ functional.normalize(prototypes).T


class SupportContext(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)

    def forward(self, support: Tensor) -> Tensor:
        states: Tensor = self.lstm(support[:, None])[0][:, 0]
        return support + states[:, :WIDTH] + states[:, WIDTH:]


class QueryContext(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm_cell = nn.LSTMCell(WIDTH, WIDTH)

    def forward(self, support: Tensor, query: Tensor) -> Tensor:
        hidden = memory = torch.zeros_like(query)
        for _ in range(2):
            read = ((hidden + query) @ support.T).softmax(dim=1) @ support
            hidden, memory = self.lstm_cell(query, (hidden + query + read, memory))
        return hidden + query


class MatchingNet(nn.Module):
    """Knagg's version, in float64 as there."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder, self.g, self.f = Conv4(), SupportContext(), QueryContext()
        self.double()

    def forward(self, support: Tensor, queries: Tensor) -> Tensor:
        keys = self.g(self.encoder(support.flatten(0, 1)))
        distances = torch.cdist(self.f(keys, self.encoder(queries)), keys).square()
        return (-distances).softmax(dim=1).view(len(queries), len(support), -1).sum(dim=2)


class RelationEncoder(nn.Sequential):
    """[B, 1, 28, 28] -> [B, WIDTH, 5, 5]"""

    def __init__(self) -> None:
        super().__init__()
        self.layer1, self.layer2 = block(1, padding=0), block(WIDTH, padding=0)
        self.layer3, self.layer4 = block(WIDTH, pool=False), block(WIDTH, pool=False)


class RelationHead(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer1, self.layer2 = block(2 * WIDTH), block(WIDTH)
        self.fc1, self.fc2 = nn.Linear(WIDTH, 8), nn.Linear(8, 1)

    def forward(self, pairs: Tensor) -> Tensor:
        features = self.layer2(self.layer1(pairs)).flatten(1)
        return torch.sigmoid(self.fc2(self.fc1(features).relu()))
