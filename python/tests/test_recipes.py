"""Runs the code blocks of docs/export.md on made-up checkpoints, then `fewfold check` on what they wrote."""

import re
from collections.abc import Callable
from typing import Any

import pytest
import timm
import torch
import transformers
from easyfsl.methods import PrototypicalNetworks
from easyfsl.modules import resnet12
from torch import Tensor, nn

import models
from fewfold_export import export_encoder, export_scorer
from fewfold_export.preprocess import describe
from support import ROOT, TRANSFORM, assert_uneven, check, randomised, read

PAGE = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
PRELUDE, *BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def weights(model: nn.Module) -> dict[str, Tensor]:
    return randomised(model).state_dict()


def feat_checkpoint() -> dict[str, dict[str, Tensor]]:
    """Built key by key as the authors name them, so that it owes nothing to the modules that load it."""
    layers: dict[str, nn.Module] = {}
    for number, (inputs, width) in enumerate([(3, 64), (64, 160), (160, 320), (320, 640)], start=1):
        block = f"encoder.layer{number}.0"
        for index, channels in enumerate([inputs, width, width], start=1):
            layers[f"{block}.conv{index}"] = nn.Conv2d(channels, width, 3, bias=False)
            layers[f"{block}.bn{index}"] = nn.BatchNorm2d(width)
        layers[f"{block}.downsample.0"] = nn.Conv2d(inputs, width, 1, bias=False)
        layers[f"{block}.downsample.1"] = nn.BatchNorm2d(width)
    layers |= {f"slf_attn.{name}": nn.Linear(640, 640, bias=False) for name in ("w_qs", "w_ks", "w_vs")}
    layers |= {"slf_attn.fc": nn.Linear(640, 640), "slf_attn.layer_norm": nn.LayerNorm(640)}
    state = {
        f"{name}.{key}": value for name, layer in layers.items() for key, value in weights(layer).items()
    }
    # As after training, the adapted prototypes stay near the embeddings; else one offset swamps every score.
    state["slf_attn.fc.weight"] *= 0.1
    state["slf_attn.layer_norm.bias"] += 1
    return {"params": state}


def matchingnet_checkpoint() -> dict[str, Tensor]:
    state = weights(models.MatchingNet())
    state["encoder.encoder.3.1.weight"] *= 8  # spreads the embeddings, so that attention is not flat
    return state


CHECKPOINTS: dict[str, Callable[[], object]] = {
    "easyfsl.pth": lambda: weights(PrototypicalNetworks(resnet12())),
    "protonet.pth": lambda: weights(models.Conv4()),
    "feat.pth": feat_checkpoint,
    "deepset.pth": lambda: {"params": weights(models.DeepSet())},
    "matchingnet.pth": matchingnet_checkpoint,
    "feature_encoder_5way_5shot.pkl": lambda: weights(models.RelationEncoder()),
    "relation_network_5way_5shot.pkl": lambda: weights(models.RelationHead()),
    "infopatch.pth": lambda: weights(models.InfoPatch()),
}


@pytest.fixture(autouse=True)
def _no_downloads(monkeypatch: pytest.MonkeyPatch) -> None:
    create = timm.create_model
    monkeypatch.setattr(
        timm, "create_model", lambda name, pretrained, **rest: randomised(create(name, **rest))
    )
    config = transformers.Dinov2Config(
        hidden_size=32, num_hidden_layers=1, num_attention_heads=2, image_size=518
    )
    monkeypatch.setattr(transformers.AutoModel, "from_pretrained", lambda _: transformers.Dinov2Model(config))


def scorer_of(block: str) -> str:
    [name] = re.findall(r'export_(?:scorer|easyfsl|feat_checkpoint)\(\s*"(.+?)"', block)
    return str(name)


@pytest.mark.parametrize("block", BLOCKS, ids=scorer_of)
def test_fewfold_reproduces_the_probes_of_each_recipe(block: str) -> None:
    for file in re.findall(r'"(\w+\.pth)"', block):
        torch.save(CHECKPOINTS[file](), file)
    for file in re.findall(r'load_checkpoint\("(.+?)"', block):
        torch.save(CHECKPOINTS[file](), file, _use_new_zipfile_serialization=False)
    variables: dict[str, Any] = {}
    exec(PRELUDE + block, variables)

    name = scorer_of(block)
    entry = read("adapters.json")["scorers"][name]
    if entry["type"] == "simforest":  # It needs train classes, so a ProtoNet stands in on its encoder.
        export_scorer(name, variables["encoder"], type="protonet")
    else:
        assert_uneven(torch.tensor(read(entry["probe"])["scores"]))
    verdicts = check(name)
    assert verdicts["probe"] == "passed"
    assert "failed" not in verdicts.values()


def test_a_probe_finds_preprocessing_that_is_not_the_models_own() -> None:
    steps = {**describe(TRANSFORM), "filter": "bicubic"}
    encoder = export_encoder("e", randomised(models.Conv4()), TRANSFORM, preprocess=steps)
    export_scorer("s", encoder, type="protonet")
    assert check("s")["probe"] == "failed"
