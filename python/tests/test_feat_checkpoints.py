"""Checkpoints of the FEAT authors' code, made here with modules that owe nothing to the exporter's."""

from pathlib import Path
from typing import Any

import pytest
import torch
from easyfsl.modules import MultiHeadAttention, feat_resnet12
from torch import Tensor, nn
from torch.nn.functional import max_pool2d, normalize
from torchvision import transforms as T

from fewfold_export import ExportError, export_feat_checkpoint
from fewfold_export.probe import draw_image, pixels
from support import assert_same_scores, check, randomised, read, score

IMAGENET = T.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
RESNET = T.Normalize([0.472141, 0.453308, 0.409961], [0.277184, 0.267750, 0.284490])


class ConvNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            *(
                nn.Sequential(nn.Conv2d(n, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(), nn.MaxPool2d(2))
                for n in (3, 64, 64, 64)
            )
        )

    def forward(self, images: Tensor) -> Tensor:
        return max_pool2d(self.encoder(images), 5).flatten(1)


def model_of(method: str, backbone: str = "convnet") -> Any:
    width = 64 if backbone == "convnet" else 640
    model = nn.ModuleDict({"encoder": ConvNet() if backbone == "convnet" else feat_resnet12()})
    if method == "pretrained":
        model["fc"] = nn.Linear(width, 64)
    if method == "feat":
        model["slf_attn"] = MultiHeadAttention(1, width, width, width)
    if method == "deepset":
        sizes = {"gen1": (1, 4), "gen2": (4, 1), "gen3": (2, 4), "gen4": (4, 1)}
        model["set_func"] = nn.ModuleDict({k: nn.Linear(a * width, b * width) for k, (a, b) in sizes.items()})
    randomised(model)
    if method == "matchnet":  # Sparser embeddings point different ways, which makes the scores uneven.
        model.state_dict()["encoder.encoder.3.1.bias"].sub_(1)
    return model.eval()


def save(state: dict[str, Tensor]) -> str:
    torch.save({"params": state}, "model.pth", _use_new_zipfile_serialization=False)
    return "model.pth"


def authors_scores(model: Any, method: str, distance: str, support: Tensor, queries: Tensor) -> Tensor:
    """From embeddings, [way, shot, width] and [queries, width], before the temperature."""
    if method == "matchnet":
        return torch.einsum("qd,wsd->qw", queries, normalize(support, dim=2))
    means = support.mean(dim=1)
    if method == "feat":
        means = model.slf_attn(means[None], means[None], means[None])[0][0]
    if method == "deepset":
        f = model.set_func
        rest = torch.stack([torch.cat((means[:c], means[c + 1 :])).amax(0).relu() for c in range(len(means))])
        means = means + f.gen4(f.gen3(torch.cat((means, f.gen2(f.gen1(rest).relu())), 1)).relu())
    if distance == "projection":
        return queries @ normalize(means).T
    return -((queries[:, None] - means) ** 2).sum(dim=2)


@pytest.mark.parametrize(
    ("method", "backbone", "dataset", "given"),
    [
        ("pretrained", "convnet", "MiniImageNet", {}),
        ("protonet", "resnet12", "TieredImageNet", {"method": "protonet", "temperature": 64}),
        ("matchnet", "convnet", "CUB", {"method": "matchnet", "temperature": 0.1}),
        ("deepset", "convnet", "TieredImageNet", {"distance": "projection", "temperature": 0.1}),
        ("feat", "convnet", "MiniImageNet", {"distance": "projection", "temperature": 0.1}),
        ("feat", "resnet12", "MiniImageNet", {"distance": "squared-euclidean", "temperature": 64}),
    ],
)
def test_fewfold_scores_as_the_authors_do(method: str, backbone: str, dataset: str, given: Any) -> None:
    model = model_of(method, backbone)
    export_feat_checkpoint("theirs", save(model.state_dict()), dataset=dataset, **given)

    geometry = [T.Resize((84, 84))] if dataset == "TieredImageNet" else [T.Resize(92), T.CenterCrop(84)]
    transform = T.Compose([*geometry, T.ToTensor(), IMAGENET if backbone == "convnet" else RESNET])
    support = [[draw_image(100 + 10 * c + k) for k in range(2)] for c in range(3)]
    queries = [draw_image(200 + q) for q in range(3)]
    with torch.no_grad():
        classes = torch.stack([model.encoder(pixels(row, transform)) for row in support])
        embedded = model.encoder(pixels(queries, transform))
        expected = authors_scores(model, method, given.get("distance"), classes, embedded)
    assert_same_scores(score("theirs", support, queries), expected / given.get("temperature", 1))
    if backbone == "convnet":
        assert check("theirs")["probe"] == "passed"


@pytest.mark.parametrize("prefix", ["encoder.", "encoder.module.encoder.", "module.encoder.encoder."])
def test_each_spelling_of_the_keys_gives_the_same_graph(prefix: str) -> None:
    state = model_of("protonet").state_dict()
    respelt = {k.replace("encoder.encoder.", prefix): v for k, v in state.items() if "tracked" not in k}
    for name, each in {"first": state, "second": respelt}.items():
        export_feat_checkpoint(name, save(each), dataset="CUB", method="pretrained")
    assert read("adapters.json")["encoders"]["second"]["path"] == "first-encoder.onnx"


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("feat", {}, r"(?s)dataset=.*distance=.*temperature="),
        ("protonet", {"dataset": "CUB"}, 'method="pretrained", "protonet" or "matchnet"'),
        ("protonet", {"dataset": "CUB", "method": "matchnet"}, "pass:\n- temperature="),
        ("protonet", {"method": "feat"}, 'method must be "pretrained" or'),
        ("feat", {"method": "protonet"}, 'method must be "feat"'),
        ("feat", {"distance": "cosine"}, 'distance must be "squared-euclidean" or "projection"'),
        ("feat", {"temperature": 0}, "above 0"),
        ("pretrained", {"dataset": "CIFAR-FS"}, "dataset must be"),
    ],
)
def test_it_asks_for_what_a_checkpoint_does_not_hold(method: str, given: Any, message: str) -> None:
    with pytest.raises(ExportError, match=message):
        export_feat_checkpoint("theirs", save(model_of(method).state_dict()), **given)
    assert [file.name for file in Path().iterdir()] == ["model.pth"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoder.encoder.3.1.running_var": None}, r"lacks encoder\.3\.1\.running_var"),
        ({"bilstm.weight": torch.ones(1)}, r"no place for bilstm\.weight"),
        (
            {"encoder.encoder.0.0.weight": torch.ones(64, 1, 3, 3)},
            r"shape is wrong for encoder\.0\.0\.weight",
        ),
        ({"encoder.encoder.0.0.weight": None}, "neither"),
        ({"epoch": 3}, 'no weights under "params"'),
    ],
)
def test_it_loads_strictly(change: dict[str, Any], message: str) -> None:
    state = {k: v for k, v in (model_of("pretrained").state_dict() | change).items() if v is not None}
    with pytest.raises(ExportError, match=message):
        export_feat_checkpoint("theirs", save(state), dataset="CUB")
