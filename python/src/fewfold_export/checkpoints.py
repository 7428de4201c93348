"""Loads what `torch.save` wrote, before version 1.6 or since, and runs no code from it."""

import io
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import torch

from .errors import ExportError
from .pickles import ArrayUnpickler

_REBUILDERS = ("_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_parameter")


class _TensorUnpickler(ArrayUnpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module == "torch._utils" and name in _REBUILDERS:
            return getattr(torch._utils, name)
        return super().find_class(module, name)


# All that `torch.load` asks of a pickle module.
_PICKLE = SimpleNamespace(
    __name__=__name__,
    Unpickler=_TensorUnpickler,
    load=lambda file, **options: _TensorUnpickler(file, **options).load(),
)


def load_checkpoint(path: str | Path) -> Any:
    """The tensors of a file, on the CPU, even if it predates PyTorch 1.6.

    It trusts PyTorch's reader of tensors. The file may name only tensors, arrays and plain containers.
    """
    with Path(path).open("rb") as file:
        return load_tensors(file, str(path))


def load_tensors(file: IO[bytes], name: str) -> Any:
    content = file.read()
    stream = io.BytesIO(content)  # given a real file, PyTorch would also try to unpack it as a tar
    try:
        if content.startswith(b"PK"):
            return torch.load(stream, map_location="cpu", weights_only=True)
        return torch.load(stream, "cpu", _PICKLE, weights_only=False, encoding="latin1")
    except Exception as error:  # a damaged pickle may raise anything
        raise ExportError(f"cannot read {name}: {str(error) or 'it is damaged'}") from error
