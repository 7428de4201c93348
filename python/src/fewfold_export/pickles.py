"""Loads a pickle of arrays and plain containers. A pickle can name any function, so no other is found."""

import collections
import pickle
from typing import IO, Any

import numpy as np

from .errors import ExportError


def _dtype(*arguments: Any) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(*arguments)
    if dtype.kind not in "biufSU":
        raise pickle.UnpicklingError(f"it holds an array of {dtype}, not of numbers or strings")
    return dtype


def _latin1(text: str, _encoding: str) -> bytes:
    """How Python 3 spells bytes in protocol 2."""
    return text.encode("latin1")


def _empty_array(*_arguments: object) -> np.ndarray[Any, Any]:
    """The pickle fills it in afterwards."""
    return np.empty(0)


_array, _scalar = np.zeros(1), np.float64(0)
_ALLOWED: dict[tuple[str, str], object] = {
    ("numpy", "dtype"): _dtype,
    ("numpy", "ndarray"): None,  # only ever an argument of _reconstruct
    ("numpy.core.multiarray", "_reconstruct"): _empty_array,
    # Asked of NumPy itself, because its versions keep these in different modules.
    ("numpy.core.multiarray", "scalar"): _scalar.__reduce__()[0],
    ("numpy.core.numeric", "_frombuffer"): _array.__reduce_ex__(5)[0],
    ("collections", "OrderedDict"): collections.OrderedDict,
    ("collections", "defaultdict"): collections.defaultdict,
    ("builtins", "list"): list,
    ("__builtin__", "list"): list,
    ("_codecs", "encode"): _latin1,
}


class ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = (module.replace("numpy._core", "numpy.core"), name)
        if key not in _ALLOWED:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only arrays are loaded")
        return _ALLOWED[key]


def load_arrays(file: IO[bytes], name: str) -> object:
    try:
        return ArrayUnpickler(file, encoding="latin1").load()  # the encoding of Python 2's arrays
    except Exception as error:  # a damaged pickle may raise anything
        raise ExportError(f"cannot read {name}: {error or 'it is damaged'}.") from error
