"""Real client models go through the helper, and `fewfold score` must then equal PyTorch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import torch
from easyfsl import methods
from easyfsl.modules import MultiHeadAttention
from torch import Tensor, nn

from fewfold_export import export_easyfsl, export_encoder, export_scorer
from fewfold_export.probe import draw_image, pixels
from models import WIDTH, Conv4, DeepSet, InfoPatch, block
from support import TRANSFORM, assert_same_scores, randomised, read, score

Scores = Callable[[Tensor, Tensor], Tensor]


def easyfsl(model: Any) -> Scores:
    export_easyfsl("client", randomised(model), TRANSFORM)
    model.eval()
    model.use_softmax = False

    def scores(support: Tensor, queries: Tensor) -> Tensor:
        way, shot = support.shape[:2]
        model.process_support_set(support.flatten(0, 1), torch.arange(way).repeat_interleave(shot))
        result: Tensor = model(queries)
        return result

    return scores


def protonet() -> Scores:
    centre = torch.rand(WIDTH)
    return easyfsl(
        methods.PrototypicalNetworks(
            Conv4(), use_softmax=True, feature_centering=centre, feature_normalization=2
        )
    )


def simpleshot() -> Scores:
    return easyfsl(methods.SimpleShot(Conv4(), feature_centering=torch.rand(WIDTH)))


def matchingnet() -> Scores:
    return easyfsl(methods.MatchingNetworks(Conv4(), feature_dimension=WIDTH))


def relationnet() -> Scores:
    maps = nn.Sequential(block(3))  # 19 by 19, which the head's adaptive pooling does not divide evenly
    return easyfsl(methods.RelationNetworks(maps, feature_dimension=WIDTH))


def feat() -> Scores:
    return easyfsl(methods.FEAT(Conv4(), attention_module=MultiHeadAttention(1, WIDTH, WIDTH, WIDTH)))


def deepset() -> Scores:
    model = randomised(DeepSet())
    encoder = export_encoder("client", model.encoder, TRANSFORM)
    export_scorer(
        "client", encoder, type="deepset", head=model.set_func, distance="squared-euclidean", temperature=64
    )
    return model.eval()


def infopatch() -> Scores:
    model = randomised(InfoPatch())
    export_scorer("client", export_encoder("client", model.base, TRANSFORM), type="infopatch")
    return model.eval()


# Each client, with a plausible mistake that the comparison must be sharp enough to see.
MISTAKES: dict[Callable[[], Scores], dict[str, object]] = {
    protonet: {"distance": "squared-euclidean"},
    simpleshot: {"distance": "projection"},
    matchingnet: {"variant": "sha-lab"},
    relationnet: {"pool": "sum"},
    feat: {"distance": "squared-euclidean"},
    deepset: {"temperature": 32},
    infopatch: {"scale": 6},
}


@pytest.mark.parametrize("client", MISTAKES)
def test_fewfold_scores_as_pytorch_does(client: Callable[[], Scores]) -> None:
    pytorch = client()
    for way, shot in ((5, 1), (4, 3)):
        support = [[draw_image(100 + 10 * c + k) for k in range(shot)] for c in range(way)]
        queries = [draw_image(200 + q) for q in range(2 * way)]
        with torch.no_grad():
            expected = pytorch(
                torch.stack([pixels(row, TRANSFORM) for row in support]), pixels(queries, TRANSFORM)
            )
        assert_same_scores(score("client", support, queries), expected)

    config = read("adapters.json")
    config["scorers"]["client"] |= MISTAKES[client]
    Path("adapters.json").write_text(json.dumps(config))
    mistaken = score("client", support, queries)
    with pytest.raises(AssertionError, match="not close"):
        assert_same_scores(mistaken, expected)
