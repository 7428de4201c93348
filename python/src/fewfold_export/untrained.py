"""Notices weights that were never loaded. Their graph and probe would agree, so no later check can."""

import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.modules.conv import _ConvNd

ENOUGH_WEIGHTS = 1000  # of a uniform draw, for the largest to lie within 1% of the bound


@contextmanager
def warning_if_untrained(label: str, module: nn.Module) -> Iterator[None]:
    """Watches the module run. A layer that does not run, such as an unused classifier, may be untrained."""
    names = {layer: name for name, layer in module.named_modules() if _is_initial(layer)}
    used: set[nn.Module] = set()
    with ExitStack() as hooks:
        for layer in names:
            hooks.enter_context(layer.register_forward_pre_hook(lambda layer, _: used.add(layer)))
        yield
    if found := [layer for layer in names if layer in used]:
        name = re.sub(r"^(module\.)+", "", names[found[0]])  # what Wrap adds
        warnings.warn(
            f"{label} looks untrained: PyTorch's initial values are still in {len(found)} of its layers, "
            f'such as the {type(found[0]).__name__} "{name}". '
            "Load the checkpoint with strict=True, since strict=False skips keys that do not match.",
            stacklevel=1,
        )


def _is_initial(layer: nn.Module) -> bool:
    if isinstance(layer, _BatchNorm) and not layer.training:
        mean, variance = layer.running_mean, layer.running_var
        if mean is not None and variance is not None:
            return not mean.any() and bool((variance == 1).all())
    if isinstance(layer, _BatchNorm | nn.LayerNorm | nn.GroupNorm) and layer.weight is not None:
        return bool((layer.weight == 1).all()) and (layer.bias is None or not layer.bias.any())
    if isinstance(layer, nn.Linear | _ConvNd) and layer.weight.numel() >= ENOUGH_WEIGHTS:
        # PyTorch draws these uniformly within 1 / sqrt(fan in). Training soon changes the largest.
        largest = float(layer.weight.detach().abs().max()) * layer.weight[0].numel() ** 0.5
        return bool(0.99 < largest <= 1 + 1e-6)
    return False
