"""Runs the example notebook in a real kernel."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from support import ROOT

NOTEBOOK = ROOT / "examples" / "python" / "pytorch-to-table.ipynb"


def test_the_notebook_ends_in_a_table_of_accuracies(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("FEWFOLD_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOK.parent}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "looks untrained" not in str(outputs)
    table = outputs[-1].data["text/plain"]
    rows = re.findall(r"^protonet( \+ self\S*)? +([\d.]+) +([\d.]+)$", table, re.MULTILINE)
    assert [bool(plugin) for plugin, _, _ in rows] == [False, True], table
    for _, one_shot, five_shot in rows:
        assert 35 < float(one_shot) < float(five_shot) < 100  # chance is 20
