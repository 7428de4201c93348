import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

from fewfold_export import ExportError
from fewfold_export.__main__ import main
from fewfold_export.convert import convert

IMAGES = np.arange(3 * 5 * 6 * 3, dtype=np.uint8).reshape(3, 5, 6, 3)
BY_CLASS = {"image_data": IMAGES, "class_dict": {"owl": [2, 0], "fox": [1]}}
BY_ROW = {b"data": IMAGES, b"labels": [np.int64(7), 3, 7], b"catname2label": {"owl": 7, "fox": 3}}


def save(name, content, protocol=4):
    Path("in").mkdir(exist_ok=True)
    Path("in", name).write_bytes(pickle.dumps(content, protocol))


@pytest.mark.parametrize(("protocol", "source"), [(2, "in"), (4, "in.zip"), (5, "in")])
def test_each_split_becomes_arrays_with_class_names(protocol, source):
    save("mini-imagenet-cache-val.pkl", BY_CLASS, protocol)
    save("split_train_phase_train.pickle", BY_ROW, protocol)
    save("split_train_phase_test.pickle", BY_ROW, protocol)
    shutil.make_archive("in", "zip", "in")
    main(["convert", source, "--out", "out"])
    assert sorted(path.name for path in Path("out").iterdir()) == ["train.npz", "val.npz"]
    for path in Path("out").iterdir():
        with np.load(path) as arrays:
            assert arrays["labels"].tolist() == ["owl", "fox", "owl"]
            np.testing.assert_array_equal(arrays["images"], IMAGES)
    with pytest.raises(ExportError, match="exists already"):
        list(convert(Path(source), Path("out")))


class Printer:
    def __reduce__(self):
        return print, ("it ran",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"data": Printer()}, "asks for builtins.print"),
        ({"data": np.array([None])}, "array of object"),
        ({"x": IMAGES}, "it has x, and not"),
        ({"data": IMAGES, "labels": [1]}, "is not 1 images"),
    ],
)
def test_anything_else_is_refused_and_no_code_runs(content, message, capsys):
    save("test.pkl", content)
    with pytest.raises(SystemExit, match="2"):
        main(["convert", "in/test.pkl", "--out", "out"])
    printed = capsys.readouterr()
    assert message in printed.err
    assert (printed.out, Path("out").exists()) == ("", False)
