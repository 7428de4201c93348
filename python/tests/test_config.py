import json
from pathlib import Path

import pytest

from fewfold_export import ExportError
from fewfold_export.config import Destination

CONFIG = Path("adapters.json")
HERE = Destination(CONFIG, Path())
EXISTING = {
    "version": 1,
    "data": 'données/{"scorers": [,]}',
    "scorers": {"a": {"type": "ensemble", "members": ["b", "c"]}, "b": {"type": "x", "temperature": 1e-7}},
    "plugins": [],
}


def test_a_new_file_has_a_line_per_entry() -> None:
    HERE.enter("encoders", "a", {"path": "a.onnx"})
    HERE.enter("encoders", "b", {"path": "b.onnx"})
    assert CONFIG.read_text().splitlines() == [
        "{",
        '  "version": 1,',
        '  "encoders": {',
        '    "a": {"path": "a.onnx"},',
        '    "b": {"path": "b.onnx"}',
        "  }",
        "}",
    ]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(EXISTING, separators=(",", ":")),
        json.dumps(EXISTING, indent=4, ensure_ascii=False),
        "\ufeff" + json.dumps(EXISTING, indent="\t").replace("\n", "\r\n"),
    ],
    ids=["minified", "spaces", "windows"],
)
def test_adding_an_entry_only_inserts_text(text: str) -> None:
    CONFIG.write_bytes(text.encode())
    HERE.enter("scorers", "new", {"type": "protonet"})
    after = CONFIG.read_bytes().decode()

    document = json.loads(CONFIG.read_bytes())
    assert document["scorers"].pop("new") == {"type": "protonet"}
    assert document == EXISTING
    cut = next(i for i, (old, new) in enumerate(zip(text, after, strict=False)) if old != new)
    assert after.endswith(text[cut:])
    assert "\r" not in text or after.count("\n") == after.count("\r\n")


def test_an_entry_of_the_same_name_is_replaced_in_place() -> None:
    CONFIG.write_text(json.dumps(EXISTING))
    HERE.enter("scorers", "a", {"type": "feat"})
    assert CONFIG.read_text() == json.dumps(EXISTING).replace('"ensemble", "members": ["b", "c"]', '"feat"')


@pytest.mark.parametrize("text", ['{"version": 1,}', "[]", '{"version": 2}', '{"version": 1, "scorers": []}'])
def test_a_file_that_is_no_configuration_is_left_alone(text: str) -> None:
    CONFIG.write_text(text)
    with pytest.raises(ExportError, match=r"adapters\.json"):
        HERE.enter("scorers", "a", {})
    assert CONFIG.read_text() == text


def test_paths_are_relative_to_the_configuration() -> None:
    assert Destination(Path("a/adapters.json"), Path("b/c")).save("x.onnx", b"x") == "../b/c/x.onnx"
    assert Path("b/c/x.onnx").read_bytes() == b"x"
