"""`import fewfold` against the real command, on a few images of the embedded example."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import fewfold
from support import ROOT
from support import fewfold as command

CONFIG = str(ROOT / "adapters.json")
SMALL: dict[str, Any] = {"config": CONFIG, "baseline": "protonet", "max_per_class": 8, "query": 3}


@pytest.fixture(autouse=True)
def _installed(monkeypatch: pytest.MonkeyPatch, tmp_path_factory: pytest.TempPathFactory) -> None:
    Path("node_modules").mkdir()
    Path("node_modules/fewfold").symlink_to(ROOT)
    monkeypatch.setenv("FEWFOLD_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def glyphs() -> Path:
    """Three classes, two of them with the names of columns."""
    with zipfile.ZipFile(ROOT / "examples" / "glyphs" / "glyphs.zip") as archive:
        folders = sorted({name.rpartition("/")[0] for name in archive.namelist() if name.startswith("test/")})
        for label, folder in zip(["file", "label", "é, -1"], folders, strict=False):
            Path("-my glyphs", label).mkdir(parents=True)
            for name in [name for name in archive.namelist() if name.startswith(f"{folder}/")][:6]:
                Path("-my glyphs", label, Path(name).name).write_bytes(archive.read(name))
    return Path("-my glyphs")


def printed(name: str, flags: str, *more: str) -> Any:
    result = command(name, "--json", "--config", CONFIG, *flags.split(), *more)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def records(table: pd.DataFrame) -> list[Any]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def test_the_comparison_equals_the_json(glyphs: Path) -> None:
    table = fewfold.compare(
        **SMALL,
        with_=["centroid:resnet6"],
        way=3,
        shot=np.array([1, 2]),
        episodes=20,
        target={"mine": glyphs},
    )
    flags = "--baseline protonet --max-per-class 8 --query 3 --with centroid:resnet6 --way 3 --shot 1,2"
    expected = printed("compare", flags, "--episodes", "20", "--target", f"mine={glyphs}")["summary"]
    assert {(row["target"], row["shot"]) for row in expected} == {("mine", 1), ("mine", 2)}
    assert records(table) == expected == table.attrs["json"]["summary"]


@pytest.mark.parametrize("flags", [{}, {"dirichlet": 1}], ids=["balanced", "unbalanced"])
def test_macro_f1_equals_scikit_learns_on_the_per_query_csv(flags: dict[str, Any]) -> None:
    settings = SMALL | {"max_per_class": 20} | flags
    table = fewfold.compare(**settings, with_="centroid:resnet6", shot=[1, 2], episodes=30, per_query="q.csv")
    queries = pd.read_csv("q.csv", dtype=str, keep_default_na=False)
    assert len(table) == 10
    for row in records(table):
        name = (
            f"{' + '.join([row['scorer'], *row['with']])} ({row['fusion']})" if row["with"] else row["scorer"]
        )
        run = queries[queries["shot"] == str(row["shot"])]
        expected = f1_score(run["class"], run[f"{name} predicted"], average="macro")
        assert row["macroF1"] == pytest.approx(expected, abs=1e-12)


def test_the_evaluation_equals_the_json(glyphs: Path) -> None:
    table = fewfold.evaluate(config=CONFIG, support=glyphs, scorer=["protonet", "feat"], folds=3)
    expected = printed("evaluate", "--scorer protonet,feat --folds 3", f"--support={glyphs}")["scorers"]
    assert list(table["scorer"]) == list(expected) == ["protonet", "feat"]
    for row, scorer in zip(records(table), expected.values(), strict=True):
        recalls = {f"recall.{name}": recall for name, recall in scorer.pop("recall").items()}
        assert row == {"scorer": row["scorer"], **scorer, **recalls}


def test_the_predictions_equal_the_json_and_a_damaged_image_is_a_warning(glyphs: Path) -> None:
    Path("cut.png").write_bytes(next(glyphs.glob("*/*")).read_bytes()[:60])
    with pytest.warns(UserWarning, match=r"cut\.png") as caught:
        table = fewfold.predict([glyphs, "cut.png"], config=CONFIG, support=glyphs, scorer="feat", reject=0.7)
    assert caught[0].filename == __file__
    expected = printed("predict", "--scorer feat --reject 0.7", f"--support={glyphs}", f"./{glyphs}")
    assert len(table) == 18
    for row, answer in zip(records(table), expected["predictions"], strict=True):
        assert Path(row.pop("file")) == Path(answer["file"])
        shares = {f"probabilities.{name}": share for name, share in answer["probabilities"].items()}
        assert row == {"label": answer["label"], **shares}


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"baseline": "protnet"}, '(?s)"protnet".*protonet'),
        ({"episode": 5}, "unknown option '--episode"),
        ({"shot": 1.5}, "whole number"),
        ({"with_": []}, "with_ is empty"),
    ],
)
def test_bad_input_raises_with_the_commands_message(keywords: dict[str, Any], message: str) -> None:
    with pytest.raises(fewfold.InputError, match=message):
        fewfold.compare(**(SMALL | keywords))


def test_too_many_paths_get_advice() -> None:
    with pytest.raises(fewfold.InputError, match="Name their folders"):
        fewfold.predict(["a" * 1000] * 10_000, bundle="none.fewfold")


def test_a_failed_gate_raises_and_keeps_the_table() -> None:
    with pytest.raises(fewfold.GateError, match=r"0\.9") as caught:
        fewfold.compare(**SMALL, with_="centroid:resnet6", episodes=20, min_gain=0.9)
    assert caught.value.table["gain"].max() < 0.9


def test_the_command_is_found_on_the_path_or_its_absence_explained(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("node_modules/fewfold").unlink()
    path = os.environ["PATH"]
    monkeypatch.setenv("PATH", str(Path.cwd()))
    with pytest.raises(fewfold.FewfoldError, match="cannot find the fewfold command"):
        fewfold.compare()
    Path("fewfold").symlink_to(ROOT / "api" / "bin.js")
    monkeypatch.setenv("PATH", f"{Path.cwd()}{os.pathsep}{path}")
    with pytest.raises(fewfold.InputError, match=r"adapters\.json"):
        fewfold.compare()


def test_importing_does_not_load_pytorch() -> None:
    script = "import sys, fewfold; assert not {'torch', 'fewfold_export'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_notebook_shows_progress_and_an_interrupt_stops_the_work(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("pid.mjs").write_text("import fs from 'node:fs'; fs.writeFileSync('pid', `${process.pid}`);")
    monkeypatch.setenv("NODE_OPTIONS", "--import ./pid.mjs")
    monkeypatch.setitem(sys.modules, "ipykernel", object())
    shown = []

    def interrupt(text: str) -> None:
        shown.append(text)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(sys.stderr, "write", interrupt)
        fewfold.compare(config=CONFIG, episodes=100_000, report="report.html")
    assert shown[0].startswith("\r")
    assert " left " in shown[0]
    assert not Path("report.html").exists()
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)
