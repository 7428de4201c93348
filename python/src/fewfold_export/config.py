"""Writes files and adapters.json entries. An entry is spliced in, so the rest of the text stays as it is."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .errors import ExportError

Section = Literal["encoders", "scorers"]

EMPTY = '{\n  "version": 1\n}\n'
GAP = re.compile(r"[\s,:]*")


@dataclass(frozen=True)
class Destination:
    config: Path
    folder: Path

    def check(self, name: str) -> None:
        """Fails before any work is done or any file is replaced."""
        if not re.fullmatch(r"\w[\w.+-]*", name) or name == "auto":
            raise ExportError(
                f'cannot use the name "{name}": use letters, digits and . _ + -, and not "auto"'
            )
        self._read()

    def save(self, file_name: str, content: bytes) -> str:
        """Returns the path as adapters.json spells it."""
        path = self.folder / file_name
        _replace(path, content)
        return Path(os.path.relpath(path, self.config.parent)).as_posix()

    def encoder_paths(self) -> dict[str, str]:
        entries = json.loads(self._read().removeprefix("\ufeff")).get("encoders", {})
        return {name: str(entry.get("path")) for name, entry in entries.items() if isinstance(entry, dict)}

    def enter(self, section: Section, name: str, entry: Mapping[str, object]) -> None:
        text = self._read()
        root = text.index("{")
        if section not in _members(text, root):
            text = _put(text, root, section, "{}", depth=1)
        start, _ = _members(text, root)[section]
        _replace(self.config, _put(text, start, name, json.dumps(entry), depth=2).encode())

    def _read(self) -> str:
        try:
            text = self.config.read_bytes().decode()
            document = json.loads(text.removeprefix("\ufeff"))
        except FileNotFoundError:
            return EMPTY
        except (OSError, ValueError) as error:
            raise ExportError(f"cannot read {self.config} as UTF-8 JSON ({error}); mend it first") from error
        if not (
            isinstance(document, dict)
            and document.get("version") == 1
            and all(isinstance(document.get(section, {}), dict) for section in ("encoders", "scorers"))
        ):
            raise ExportError(f"{self.config} is not an adapters.json of version 1; pass another config=")
        return text


def _members(text: str, start: int) -> dict[str, tuple[int, int]]:
    """Where each value of the object that opens at `start` begins and ends. The text is valid JSON."""

    def skip(position: int) -> int:
        gap = GAP.match(text, position)
        return gap.end() if gap else position

    decoder = json.JSONDecoder()
    spans = {}
    end = start + 1
    while text[position := skip(end)] != "}":
        key, end = decoder.raw_decode(text, position)
        position = skip(end)
        _, end = decoder.raw_decode(text, position)
        spans[key] = (position, end)
    return spans


def _put(text: str, start: int, key: str, value: str, depth: int) -> str:
    """Sets one member of the object that opens at `start`."""
    members = _members(text, start)
    if key in members:
        begin, end = members[key]
        return text[:begin] + value + text[end:]
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    member = f"{newline}{indent * depth}{json.dumps(key)}: {value}"
    if not members:
        return text[: start + 1] + member + newline + indent * (depth - 1) + text[text.index("}", start) :]
    end = max(end for _, end in members.values())
    return f"{text[:end]},{member}{text[end:]}"


def _replace(path: Path, content: bytes) -> None:
    """An interrupted write leaves the old file whole."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)
