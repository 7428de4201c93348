"""Equivalents of the layers that PyTorch exports wrongly or not at all."""

import math

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm


class BatchStatistics(nn.Module):
    """BatchNorm on the current batch, written out: the exporter would swap in the stored statistics."""

    def __init__(self, norm: _BatchNorm) -> None:
        super().__init__()
        self.eps = norm.eps
        self.weight = norm.weight if norm.affine else torch.ones(norm.num_features)
        self.bias = norm.bias if norm.affine else torch.zeros(norm.num_features)

    def forward(self, x: Tensor) -> Tensor:
        axes = [0, *range(2, x.dim())]
        per_channel = [-1] + [1] * (x.dim() - 2)
        centred = x - x.mean(axes, keepdim=True)
        deviation = ((centred * centred).mean(axes, keepdim=True) + self.eps).sqrt()
        return centred * (self.weight.view(per_channel) / deviation) + self.bias.view(per_channel)


class WindowPool(nn.Module):
    """Adaptive pooling, window by window: the exporter only manages sizes that divide evenly."""

    def __init__(self, pool: nn.AdaptiveMaxPool2d | nn.AdaptiveAvgPool2d) -> None:
        super().__init__()
        size = pool.output_size
        self.counts = size if isinstance(size, tuple | list) else (size, size)
        self.is_max = isinstance(pool, nn.AdaptiveMaxPool2d)

    def forward(self, x: Tensor) -> Tensor:
        for axis, wanted in zip((2, 3), self.counts, strict=True):
            length = int(x.shape[axis])
            count = wanted or length
            edges = [(i * length // count, math.ceil((i + 1) * length / count)) for i in range(count)]
            windows = [x.narrow(axis, start, end - start) for start, end in edges]
            x = torch.stack([w.amax(axis) if self.is_max else w.mean(axis) for w in windows], axis)
        return x


def make_portable(module: nn.Module) -> nn.Module:
    """Swaps those layers, in place."""
    if isinstance(module, _BatchNorm) and (module.training or module.running_mean is None):
        return BatchStatistics(module)
    if isinstance(module, nn.AdaptiveMaxPool2d):
        return WindowPool(module)
    if isinstance(module, nn.AdaptiveAvgPool2d) and module.output_size not in (1, (1, 1)):
        return WindowPool(module)
    # Not `named_children`, which lists a layer once even if it is used twice.
    for name, child in list(module._modules.items()):
        if child is not None and (swapped := make_portable(child)) is not child:
            setattr(module, name, swapped)
    return module
