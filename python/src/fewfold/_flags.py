"""Spells keyword arguments as the command's flags. The command itself checks names and values."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from numbers import Number
from typing import TypeAlias

from ._errors import InputError

File: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = File | float | Iterable[File | float] | Mapping[str, object] | None


def flags_of(keywords: Mapping[str, Value]) -> Iterator[str]:
    """Joins each flag to its value with `=`, so that a value may start with a dash."""
    for keyword, value in keywords.items():
        flag = f"--{keyword.rstrip('_').replace('_', '-')}"
        if value is True:
            yield flag
        elif value is not None and value is not False:
            if not (texts := _texts(value)):
                raise InputError(f"{keyword} is empty. Give it a value, or leave it out to get the default.")
            yield from (f"{flag}={text}" for text in texts)


def items_of(value: object) -> list[object]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def text_of(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def _texts(value: object) -> list[str]:
    """One text for each time that the flag is given."""
    if isinstance(value, Mapping):
        return [f"{name}={','.join(map(_literal, items_of(each)))}" for name, each in value.items()]
    items = items_of(value)
    if items and all(isinstance(item, Number) for item in items):
        return [",".join(map(str, items))]
    return [text_of(item) for item in items]


def _literal(value: object) -> str:
    """A sweep reads its values as JSON, which spells `True` and `None` its own way."""
    return json.dumps(value) if value is None or isinstance(value, bool | list | dict) else text_of(value)
