"""Rebuilds the networks in a checkpoint of the FEAT authors' code. Every key must find its place."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor, nn

from .checkpoints import load_checkpoint
from .errors import ExportError
from .feat_networks import Attention, ConvNet, ResNet12, SetFunction

HEADS = {"slf_attn": ("feat", Attention), "set_func": ("deepset", SetFunction)}
CLASSIFIER = re.compile(r"(encoder\.)?(fc|FC)\.(weight|bias)")  # the layer that only pre-training uses


@dataclass(frozen=True)
class Checkpoint:
    backbone: ConvNet | ResNet12
    head: nn.Module | None
    methods: tuple[str, ...]  # what these weights can be used as
    method: str | None  # what they were trained as, if the keys show it


def read_checkpoint(path: str | Path) -> Checkpoint:
    everything = {_plain_key(key): value for key, value in _weights(path).items()}
    state = {key: value for key, value in everything.items() if not CLASSIFIER.fullmatch(key)}
    backbone = _backbone(path, state)
    for key, (method, head) in HEADS.items():
        if any(each.startswith(f"{key}.") for each in state):
            model = nn.ModuleDict({"encoder": backbone, key: head(backbone.width)})
            _load(path, model, state)
            return Checkpoint(backbone, model[key], (method,), method)
    _load(path, nn.ModuleDict({"encoder": backbone}), state)
    trained_as = "pretrained" if len(state) < len(everything) else None
    return Checkpoint(backbone, None, ("pretrained", "protonet", "matchnet"), trained_as)


def _weights(path: str | Path) -> Mapping[str, Tensor]:
    try:
        content = load_checkpoint(path)
    except OSError as error:
        raise ExportError(f"cannot read {path}: {error.strerror}") from error
    weights = content.get("params", content) if isinstance(content, Mapping) else None
    if not (isinstance(weights, Mapping) and all(isinstance(each, Tensor) for each in weights.values())):
        raise ExportError(f'{path} has no weights under "params", where the FEAT authors\' code saves them')
    return {str(key): value for key, value in weights.items()}


def _plain_key(key: str) -> str:
    """Training on several GPUs adds `module.`, and a ConvNet inside a model has `encoder.` twice."""
    return re.sub(r"\bmodule\.", "", key).replace("encoder.encoder.", "encoder.")


def _backbone(path: str | Path, keys: Collection[str]) -> ConvNet | ResNet12:
    if "encoder.0.0.weight" in keys:
        return ConvNet()
    if "encoder.layer1.0.conv3.weight" in keys:
        return ResNet12()
    raise ExportError(
        f"{path} holds neither the FEAT authors' ConvNet nor their ResNet-12. Its keys are {_some(keys)}. "
        "For another backbone, build the network yourself and call export_encoder"
    )


def _load(path: str | Path, model: nn.Module, state: Mapping[str, Tensor]) -> None:
    # PyTorch before 0.4.1 did not count batches, and the count changes no score.
    wanted = {key: value for key, value in model.state_dict().items() if "num_batches_tracked" not in key}
    faults = {
        "It lacks": [key for key in wanted if key not in state],
        "There is no place for": [key for key in state if key not in model.state_dict()],
        "The shape is wrong for": [
            key for key in wanted if key in state and state[key].shape != wanted[key].shape
        ],
    }
    if any(faults.values()):
        found = " ".join(f"{fault} {_some(keys)}." for fault, keys in faults.items() if keys)
        raise ExportError(
            f"{path} does not fit the FEAT authors' {type(model.encoder).__name__}. {found} "
            "If you changed their network, build it yourself and call export_encoder"
        )
    model.load_state_dict(state)


def _some(keys: Collection[str]) -> str:
    return (", ".join(list(keys)[:3]) or "missing") + (f" and {len(keys) - 3} more" if len(keys) > 3 else "")
