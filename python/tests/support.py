"""Made-up weights, and fewfold's command line. Run `npm run build` first."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from PIL import Image
from torch import Tensor, nn
from torchvision import transforms

from fewfold_export.probe import draw_image, pixels

ROOT = Path(__file__).parents[2]
TOLERANCE = 0.002  # absolute, and relative to the expected score
TRANSFORM = transforms.Compose(
    [
        transforms.Resize(44),
        transforms.CenterCrop(38),
        transforms.ToTensor(),
        transforms.Normalize([0.8, 0.7, 0.75], [0.3, 0.35, 0.25]),
    ]
)

Model = TypeVar("Model", bound=nn.Module)


@torch.no_grad()
def randomised(model: Model) -> Model:
    """Fresh weights give nearly constant scores, and fresh BatchNorm does nothing: any adapter would pass."""
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_normal_(layer.weight)
        if isinstance(layer, nn.BatchNorm2d | nn.LayerNorm):
            layer.weight.uniform_(0.7, 1.3)
            layer.bias.normal_(0, 0.2)
        if isinstance(layer, nn.BatchNorm2d):
            for name, statistic in layer.named_buffers():
                if name == "running_mean":
                    statistic.normal_(0, 0.3)
                if name == "running_var":
                    statistic.uniform_(1, 3)
    return model


def images(count: int) -> Tensor:
    return pixels([draw_image(seed) for seed in range(100, 100 + count)], TRANSFORM)


def read(path: str) -> Any:
    return json.loads(Path(path).read_text())


def fewfold(*arguments: str) -> subprocess.CompletedProcess[str]:
    """Runs in the current folder, which each test has to itself."""
    command = ["node", str(ROOT / "api" / "bin.js"), *arguments, "--cache-dir", "cache", "--threads", "1"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def score(scorer: str, support: Sequence[Sequence[Image.Image]], queries: Sequence[Image.Image]) -> Tensor:
    """`fewfold score` on one episode. The queries are dealt out to its classes in order."""
    share = len(queries) // len(support)
    parts = {"Support": support, "Query": [queries[c * share : (c + 1) * share] for c in range(len(support))]}
    episode: dict[str, list[list[str]]] = {}
    for part, classes in parts.items():
        episode[part] = [[f"{c}/{part}{i}.png" for i in range(len(row))] for c, row in enumerate(classes)]
        for names, row in zip(episode[part], classes, strict=True):
            for name, image in zip(names, row, strict=True):
                Path("data", name).parent.mkdir(parents=True, exist_ok=True)
                image.save(Path("data", name), compress_level=1)
    Path("episodes.json").write_text(json.dumps([episode]))
    result = fewfold(
        "score", "--scorer", scorer, "--episodes-file", "episodes.json", "--data", "data", "--json"
    )
    assert result.returncode == 0, result.stderr
    return torch.tensor(json.loads(result.stdout)["scores"][0])


def check(scorer: str) -> dict[str, str]:
    """The status of each of `fewfold check`'s checks."""
    result = fewfold("check", scorer, "--way", "2", "--json")
    assert result.stdout, result.stderr
    return {each["name"]: each["status"] for each in json.loads(result.stdout)["scorers"][0]["checks"]}


def assert_uneven(expected: Tensor) -> None:
    spread = (expected - expected.mean(dim=1, keepdim=True)).abs() / (TOLERANCE * (1 + expected.abs()))
    assert spread.max() > 5, "the scores are too even to tell a right adapter from a wrong one"


def assert_same_scores(actual: Tensor, expected: Tensor) -> None:
    assert_uneven(expected)
    torch.testing.assert_close(actual, expected.float(), atol=TOLERANCE, rtol=TOLERANCE)
