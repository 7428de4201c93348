"""Trains the example's networks on the train classes, keeping of each the state that is best on val."""

import argparse
import copy
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from episodes import accuracy, augment, load, logits, sample
from networks import WIDTH, Attention, conv4, resnet6

STEPS = 2500  # of 120 images, for either encoder
TEMPERATURE = 16


def fit(model: nn.Module, loss: Callable[[], Tensor], validate: Callable[[], float], rate: float) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=STEPS, pct_start=0.1)
    states = {}
    for step in range(1, STEPS + 1):
        model.train()
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        optimiser.step()
        schedule.step()
        if step % 250 == 0:
            model.eval()
            with torch.no_grad():
                score = validate()
            states[score] = copy.deepcopy(model.state_dict())
            print(f"  step {step}: {score:.1%} on val", flush=True)
    model.load_state_dict(states[max(states)])


def embed(encoder: nn.Module, episode: Tensor) -> Tensor:
    """[way, images, 1, 28, 28] -> [way, images, D], augmented. bfloat16 is much faster on recent CPUs."""
    with torch.autocast("cpu", torch.bfloat16):
        embeddings: Tensor = encoder(augment(episode))
    return embeddings.float().view(*episode.shape[:2], -1)


def train_protonet(train: list[Tensor], val: list[Tensor]) -> nn.Module:
    """Episodic training, at a higher way than it is tested at, as its authors advise."""
    encoder = conv4().to(memory_format=torch.channels_last)

    def loss() -> Tensor:
        scores, truth = logits(embed(encoder, sample(train, 30, 4))[None], 1, nn.Identity())
        return functional.cross_entropy(scores / TEMPERATURE, truth)

    fit(encoder, loss, lambda: accuracy([encoder(images) for images in val], nn.Identity()), 5e-3)
    return encoder


def train_feat(encoder: nn.Module, train: list[Tensor], val: list[Tensor]) -> nn.Module:
    """The head alone, on the frozen ProtoNet encoder."""
    head = Attention()
    with torch.no_grad():
        train = [encoder(augment(images.expand(4, *images.shape))) for images in train]
        val = [encoder(images) for images in val]

    def loss() -> Tensor:
        scores, truth = logits(torch.stack([sample(train, 5, 16) for _ in range(8)]), 1, head)
        return functional.cross_entropy(scores / TEMPERATURE, truth)

    fit(head, loss, lambda: accuracy(val, head), 2e-3)
    return head


def train_plugin(train: list[Tensor], val: list[Tensor]) -> nn.Module:
    """Ordinary classification of the train classes; the classifying layer is then dropped."""
    encoder = resnet6().to(memory_format=torch.channels_last)
    classifier = nn.Linear(2 * WIDTH, len(train))
    images = torch.cat(train)
    labels = torch.cat([torch.full((len(rows),), label) for label, rows in enumerate(train)])

    def loss() -> Tensor:
        batch = torch.randint(len(images), (120,))
        scores = classifier(embed(encoder, images[batch][None])[0])
        return functional.cross_entropy(scores, labels[batch])

    def validate() -> float:
        return accuracy([functional.normalize(encoder(images)) for images in val], nn.Identity())

    fit(nn.ModuleList([encoder, classifier]), loss, validate, 5e-3)
    return encoder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="where to save the weights")
    checkpoint = parser.parse_args().checkpoint
    torch.manual_seed(0)
    train, val = load("train"), load("val")
    print("ProtoNet")
    protonet = train_protonet(train, val)
    print("FEAT")
    feat = train_feat(protonet, train, val)
    print("Plug-in encoder")
    plugin = train_plugin(train, val)
    torch.save([network.state_dict() for network in (protonet, feat, plugin)], checkpoint)


if __name__ == "__main__":
    main()
