"""One file for one backbone. `compare` knows a shared encoder by its file's content."""

import hashlib
from pathlib import Path

import onnx

from .config import Destination

ENDING = "-encoder.onnx"


def save_encoder(destination: Destination, name: str, graph: bytes) -> str:
    """The path of an equal graph that another entry has, or else of a new file."""
    digest = _digest(graph)
    others = {
        path: destination.config.parent / path
        for other, path in destination.encoder_paths().items()
        if other != name and path.endswith(ENDING)
    }
    for path, file in others.items():
        if _holds(file, digest):
            return path
    # Another entry may have come to share this one's file, and must keep its weights.
    is_shared = (destination.folder / f"{name}{ENDING}").resolve() in map(Path.resolve, others.values())
    return destination.save(f"{name}-{digest[:8]}{ENDING}" if is_shared else f"{name}{ENDING}", graph)


def _holds(file: Path, digest: str) -> bool:
    try:
        return _digest(file.read_bytes()) == digest
    except Exception:  # a file that is missing or damaged is no match, whatever the parser raises
        return False


def _digest(graph: bytes) -> str:
    """Leaves out the inner names, which tell only how the module was wrapped."""
    model = onnx.load_from_string(graph)
    _rename(
        model.graph, {"": ""} | {each.name: each.name for each in (*model.graph.input, *model.graph.output)}
    )
    parts = (*model.opset_import, *model.functions, model.graph)
    return hashlib.sha256(b"".join(part.SerializeToString() for part in parts)).hexdigest()


def _rename(graph: onnx.GraphProto, names: dict[str, str]) -> None:
    def numbered(name: str) -> str:
        return names.setdefault(name, str(len(names)))

    for node in graph.node:
        node.name = ""
        node.input[:] = [numbered(name) for name in node.input]
        node.output[:] = [numbered(name) for name in node.output]
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _rename(attribute.g, names)
    for each in (*graph.initializer, *graph.input, *graph.output):
        each.name = numbered(each.name)
    graph.initializer.sort(key=lambda each: each.name)
    del graph.value_info[:]
