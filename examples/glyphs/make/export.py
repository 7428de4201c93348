"""Writes the trained networks as ONNX, with their probes and their entries in the root adapters.json."""

import argparse
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn

from episodes import EXAMPLE, transform
from fewfold_export import export_encoder, export_scorer
from networks import Attention, conv4, resnet6
from train import TEMPERATURE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="what train.py saved")
    states = torch.load(parser.parse_args().checkpoint, weights_only=True)
    protonet, feat, plugin = networks = conv4(), Attention(), resnet6()
    for network, state in zip(networks, states, strict=True):
        network.load_state_dict(state)

    def scores(head: nn.Module, support: Tensor, queries: Tensor) -> Tensor:
        prototypes = torch.stack([protonet(shots).mean(dim=0) for shots in support])
        return -torch.cdist(protonet(queries), head(prototypes[None])[0]).square() / TEMPERATURE

    encoder = partial(
        export_encoder,
        transform=transform,
        preprocess={"color": "gray", "invert": True},
        config=EXAMPLE.parent.parent / "adapters.json",
        folder=EXAMPLE,
    )
    baseline = partial(
        export_scorer,
        encoder=encoder("conv4", protonet),
        distance="squared-euclidean",
        temperature=TEMPERATURE,
    )
    baseline("protonet", type="protonet", reference=partial(scores, nn.Identity()))
    baseline("feat", type="feat", head=feat, reference=partial(scores, feat))
    plugin_encoder = encoder("resnet6", plugin)
    for name in ("simforest", "gbrff"):
        export_scorer(name, plugin_encoder, type=name)


if __name__ == "__main__":
    main()
