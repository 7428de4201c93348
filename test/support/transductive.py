"""Prints the transductive methods' scores as JSON: EasyFSL's own, and the authors' in plain NumPy."""

import json

import numpy as np
import torch
from easyfsl.methods import BDCSPN, PTMAP, TIM, LaplacianShot

WAY, WIDTH = 5, 20


def unit(x):
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def softmax(x):
    e = np.exp(x - x.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)


def distances(a, b):
    return ((a[:, None] - b[None]) ** 2).sum(2)


def means(points, weights):
    return weights.T @ points / weights.sum(0)[:, None]


def soft_kmeans(support, onehot, queries, _mean):
    points = np.vstack([support, queries])
    points = unit(points - points.mean(0))
    support, queries = points[: len(support)], points[len(support) :]
    centres = means(support, onehot)
    for _ in range(30):
        centres = means(points, np.vstack([onehot, softmax(-5 * distances(queries, centres))]))
    return -5 * distances(queries, centres)


def rectify(support, onehot, queries, mean):
    support, queries = unit(support - mean), unit(queries - mean)
    queries = queries + support.mean(0) - queries.mean(0)
    points = np.vstack([support, queries])
    cosines = unit(points) @ unit(means(support, onehot)).T
    return queries, means(points, softmax(10 * cosines) * np.eye(WAY)[cosines.argmax(1)])


def bdcspn(*task):
    queries, centres = rectify(*task)
    return unit(queries) @ unit(centres).T


def laplacianshot(support, *rest):
    queries, centres = rectify(support, *rest)
    own = distances(queries, centres)
    nearest = distances(queries, queries).argsort(1)[:, 1:3]
    labels = softmax(-own)
    for _ in range(20):
        labels = softmax(-own + (0.7 if len(support) == WAY else 0.3) * labels[nearest].sum(1))
    return labels


def ptmap(support, onehot, queries, _mean):
    support, queries = (unit(x - x.mean(0)) for x in (unit(np.sqrt(x + 1e-6)) for x in (support, queries)))

    def sinkhorn(centres):
        plan = np.exp(-10 * distances(queries, centres))
        for _ in range(1000):
            plan *= len(queries) / WAY / plan.sum(0)
            plan /= plan.sum(1, keepdims=True)
        return plan

    centres = means(support, onehot)
    for _ in range(20):
        centres += 0.2 * (
            means(np.vstack([support, queries]), np.vstack([onehot, sinkhorn(centres)])) - centres
        )
    return sinkhorn(centres)


def adam(support, onehot, queries, loss, steps, rate):
    """The gradient is taken by complex steps, so it owes nothing to a derivation."""
    points, weights = unit(np.vstack([support, queries])), means(unit(support), onehot)
    first = second = 0
    for step in range(1, steps + 1):
        nudged = weights + 1e-30j * np.eye(weights.size).reshape(-1, *weights.shape)
        odds = np.exp(15 * points @ nudged.transpose(0, 2, 1) - 7.5 * (nudged**2).sum(2)[:, None])
        p = odds / odds.sum(2, keepdims=True)  # [nudges, points, way]
        cross_entropy = -(onehot * np.log(p[:, : len(support)])).sum(2).mean(1)
        gradient = (loss(cross_entropy, p[:, len(support) :]).imag / 1e-30).reshape(weights.shape)
        first, second = 0.9 * first + 0.1 * gradient, 0.999 * second + 0.001 * gradient**2
        weights = weights - rate * first / (1 - 0.9**step) / (np.sqrt(second / (1 - 0.999**step)) + 1e-8)
    return -7.5 * distances(unit(queries), weights)


def tim(support, onehot, queries, _mean, steps=100, rate=1e-3):
    def loss(cross_entropy, p):
        marginal, each = (-(x * np.log(x)).sum(-1) for x in (p.mean(1), p))
        return 0.1 * cross_entropy - marginal + 0.1 * each.mean(1)

    return adam(support, onehot, queries, loss, steps, rate)


def alpha_tim(support, onehot, queries, _mean):
    alpha = {1: 2, 3: 5, 5: 7}[len(support) // WAY]

    def loss(cross_entropy, p):
        marginal, each = ((1 - (x**alpha).sum(-1)) / (alpha - 1) for x in (p.mean(1), p))
        return cross_entropy - marginal + each.mean(1)

    return adam(support, onehot, queries, loss, 100, 1e-3)


def easyfsl(kind, normalization, support, onehot, queries):
    model = kind(feature_normalization=normalization)
    model.process_support_set(torch.tensor(support).float(), torch.tensor(onehot.argmax(1)))
    return model(torch.tensor(queries).float())


def case(random, shot, counts):
    centres = random.normal(0.5, 0.15, (WAY, WIDTH))
    labels = np.repeat(range(WAY), shot)
    support, queries = (
        random.normal(centres[each], 0.25).clip(0) for each in (labels, np.repeat(range(WAY), counts))
    )
    mean = centres.mean(0)
    task = (support, np.eye(WAY)[labels], queries, mean)
    expected = [
        (method.__name__.replace("_", "-"), {}, method(*task))
        for method in (soft_kmeans, bdcspn, laplacianshot, ptmap, tim, alpha_tim)
    ]
    if shot == 1:
        expected.append(("tim", {"steps": 1000, "learningRate": 1e-4}, tim(*task, 1000, 1e-4)))
    for kind in (BDCSPN, LaplacianShot, PTMAP, TIM):
        for options, norm in (({}, None), ({"normalize": "unit"}, 2)):
            scores = easyfsl(kind, norm, *task[:3])
            if kind is PTMAP:  # where the way does not divide the queries, its rows sum to less than 1
                scores /= scores.sum(1, keepdim=True)
            expected.append((kind.__name__.lower(), {"variant": "easyfsl", **options}, scores))
    return {
        "support": support.reshape(WAY, shot, WIDTH),
        "queries": queries,
        "mean": mean,
        "expected": expected,
    }


torch.set_num_threads(1)
random = np.random.default_rng(0)
tasks = [(1, [4, 4, 4, 4, 4]), (3, [11, 0, 6, 2, 1]), (5, [15, 15, 15, 15, 15]), (3, [9, 1, 6, 2, 5])]
print(json.dumps([case(random, *task) for task in tasks], default=lambda array: array.tolist()))
