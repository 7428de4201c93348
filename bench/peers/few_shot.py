"""Embedding, episodes and the whole comparison, in PyTorch, EasyFSL and scikit-learn."""

import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from easyfsl.datasets import FeaturesDataset
from easyfsl.methods import PrototypicalNetworks
from easyfsl.samplers import TaskSampler
from easyfsl.utils import evaluate
from harness import peak_bytes, peer_parser, report, timed
from sklearn.ensemble import RandomForestClassifier
from torch import Tensor
from torch.utils.data import DataLoader, Sampler
from torch_model import load_model
from torchvision import datasets, transforms

WAY, SHOT, QUERY = 5, 1, 15
TEMPERATURE = 16
# The forest scores this many episodes in one call, since a call has a high fixed cost.
BLOCK = 100

Episode = tuple[Tensor, Tensor, Tensor, Tensor, list[int]]

# EasyFSL passes `data_source` to a base class that no longer takes it.
Sampler.__init__ = lambda self, *args, **kwargs: None  # type: ignore[method-assign]


def embed(folder: Path, models: list[Path], threads: int) -> tuple[list[Tensor], list[int]]:
    """Decodes each image once, and gives one matrix of embeddings per model."""
    normalize = transforms.Normalize((0.5071, 0.4865, 0.4409), (0.2673, 0.2564, 0.2762))
    images = datasets.ImageFolder(folder, transforms.Compose([transforms.ToTensor(), normalize]))
    encoders = [load_model(path) for path in models]
    batches = [[f(x) for f in encoders] for x, _ in DataLoader(images, 128, num_workers=threads - 1)]
    return [torch.cat(column) for column in zip(*batches, strict=True)], images.targets


def episodes_of(features: Tensor, labels: list[int], count: int) -> DataLoader[Episode]:
    dataset = FeaturesDataset(labels, features, [str(label) for label in sorted(set(labels))])
    sampler = TaskSampler(dataset, WAY, SHOT, QUERY, count)
    return DataLoader(dataset, batch_sampler=sampler, collate_fn=sampler.episodic_collate_fn)


def protonet_accuracy(features: Tensor, labels: list[int], count: int) -> float:
    return float(
        evaluate(PrototypicalNetworks(), episodes_of(features, labels, count), "cpu", use_tqdm=False)
    )


def cached_episodes(path: Path) -> float:
    names = [row["class"] for row in json.loads(path.with_suffix(".index.json").read_text())["rows"]]
    labels = np.unique(names, return_inverse=True)[1].tolist()
    return protonet_accuracy(torch.from_numpy(np.load(path)), labels, 10_000)


def fit_forest(features: Tensor, labels: list[int], threads: int) -> RandomForestClassifier:
    classes = [np.flatnonzero(np.array(labels) == label).tolist() for label in sorted(set(labels))]
    pairs: list[list[int]] = []
    for turn in range(6400):
        own = turn % len(classes)
        other = (own + random.randrange(1, len(classes))) % len(classes)
        pairs += [random.sample(classes[own], 2), [random.choice(classes[c]) for c in (own, other)]]
    left, right = features[torch.tensor(pairs)].unbind(1)
    forest = RandomForestClassifier(200, max_features=4, n_jobs=threads, random_state=0)
    return forest.fit((left - right).abs().numpy(), [1, 0] * 6400)


def whole(data: Path, baseline: Path, plugin: Path, threads: int) -> float:
    (train,), train_labels = embed(data / "train", [plugin], threads)
    forest = fit_forest(train, train_labels, threads)
    (ours, theirs), labels = embed(data / "test", [baseline, plugin], threads)
    width = ours.shape[1]
    protonet = PrototypicalNetworks()
    episodes: Iterator[Episode] = iter(episodes_of(torch.cat([ours, theirs], 1), labels, 10_000))
    accuracies = []
    while block := list(islice(episodes, BLOCK)):
        chances, pairs = [], []
        for support, support_labels, queries, _, _ in block:
            protonet.process_support_set(support[:, :width], support_labels)
            chances.append((-protonet(queries[:, :width]).square() / TEMPERATURE).softmax(1))
            means = torch.stack([support[support_labels == label, width:].mean(0) for label in range(WAY)])
            pairs.append((queries[:, None, width:] - means).abs().flatten(0, 1))
        same = torch.from_numpy(forest.predict_proba(torch.cat(pairs).numpy())[:, 1]).view(-1, WAY)
        right = (torch.cat(chances) + same).argmax(1) == torch.cat([episode[3] for episode in block])
        accuracies.append(right.float().mean().item())
    return float(np.mean(accuracies))


def main() -> None:
    parser = peer_parser(__doc__)
    parser.add_argument("job", choices=["episodes", "embed", "whole"])
    parser.add_argument("paths", type=Path, nargs="+")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.manual_seed(0)
    random.seed(0)
    with torch.inference_mode():
        if args.job == "embed":
            seconds, ((features,), labels) = timed(
                lambda: embed(args.paths[0] / "test", args.paths[1:], args.threads)
            )
            accuracy = protonet_accuracy(features, labels, 1000)
        elif args.job == "episodes":
            seconds, accuracy = timed(lambda: cached_episodes(args.paths[0]))
        else:
            data, baseline, plugin = args.paths
            seconds, accuracy = timed(lambda: whole(data, baseline, plugin, args.threads))
    report(seconds, accuracy, peak_bytes())


if __name__ == "__main__":
    main()
