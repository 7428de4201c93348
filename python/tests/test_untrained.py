from collections.abc import Callable

import pytest
import torch
from torch import nn

from fewfold_export import Wrap, export_encoder, export_scorer, save_features
from models import Conv4, DeepSet
from support import TRANSFORM, images, randomised

NETWORKS: dict[str, Callable[[], nn.Module]] = {
    "BatchNorm2d": Conv4,
    "GroupNorm": lambda: nn.Sequential(nn.Conv2d(3, 4, 3, stride=8), nn.GroupNorm(2, 4)),
    "Conv2d": lambda: nn.Sequential(nn.Conv2d(3, 64, 3, stride=8), nn.ReLU()),
}


@pytest.mark.parametrize("layer", NETWORKS)
def test_a_network_that_loaded_nothing_gets_a_warning(layer: str) -> None:
    network = NETWORKS[layer]()
    network.load_state_dict({"params": {}}, strict=False)
    with pytest.warns(UserWarning, match=f'encoder "e" looks untrained.* the {layer} "(encoder.0.)?[01]"'):
        export_encoder("e", network, TRANSFORM)
    with pytest.warns(UserWarning, match="the module looks untrained"):
        save_features("test.npz", network, [(images(2), ["a", "b"])])


@pytest.mark.filterwarnings("error:.*looks untrained")
@pytest.mark.parametrize("layer", NETWORKS)
def test_a_few_steps_of_training_end_the_warning(layer: str) -> None:
    network = NETWORKS[layer]()
    optimiser = torch.optim.Adam(network.parameters())
    for _ in range(3):
        network(images(2)).square().mean().backward()
        optimiser.step()
    with_unused_layer = nn.ModuleList([network, nn.Linear(64, 64)])
    export_encoder("e", Wrap(with_unused_layer, lambda parts, x: parts[0](x)), TRANSFORM)


def test_a_head_that_loaded_nothing_gets_a_warning() -> None:
    model = DeepSet()
    encoder = export_encoder("e", randomised(model.encoder), TRANSFORM)
    with pytest.warns(UserWarning, match='the head of scorer "s" looks untrained'):
        export_scorer("s", encoder, type="deepset", head=model.set_func, distance="dot", temperature=1)
