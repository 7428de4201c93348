"""Runs the user's modules as at test time, without leaving a mark on them."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm


def _set_mode(module: nn.Module, batch_statistics: bool) -> None:
    for part in module.modules():
        part.training = batch_statistics and isinstance(part, _BatchNorm)


def inference_copy(module: nn.Module, batch_statistics: bool) -> nn.Module:
    """A float32 copy on the CPU, where ONNX Runtime has no float64 convolution."""
    # Tensors kept as plain attributes escape `to`, and `deepcopy` refuses those that training left behind.
    loose = {
        id(value): value.detach().to("cpu", torch.float32 if value.is_floating_point() else None, copy=True)
        for part in module.modules()
        for value in vars(part).values()
        if isinstance(value, Tensor)
    }
    clone = copy.deepcopy(module, loose).to("cpu", torch.float32)
    _set_mode(clone, batch_statistics)
    return clone


@contextmanager
def borrowed(module: nn.Module, batch_statistics: bool) -> Iterator[None]:
    """Puts the module itself in test mode, then restores its modes and its running statistics."""
    modes = {part: part.training for part in module.modules()}
    norms = [part for part in modes if isinstance(part, _BatchNorm)]
    buffers = [(buffer, buffer.clone()) for norm in norms for buffer in norm.buffers()]
    _set_mode(module, batch_statistics)
    with torch.no_grad():
        try:
            yield
        finally:
            for part, training in modes.items():
                part.training = training
            for buffer, saved in buffers:
                buffer.copy_(saved)
