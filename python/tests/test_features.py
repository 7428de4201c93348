import collections
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from easyfsl.methods import PrototypicalNetworks
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from fewfold_export import ExportError, export_easyfsl, export_encoder, load_checkpoint, save_features
from fewfold_export.__main__ import main
from fewfold_export.convert import convert
from support import TRANSFORM, read

ROWS = np.arange(5 * 2 * 3, dtype=np.float32).reshape(5, 2, 3)


def arrays(path):
    with np.load(path) as stored:
        return stored["features"].tolist(), stored["labels"].tolist()


def test_a_dictionary_of_rows_by_label_is_converted():
    content = collections.defaultdict(list, {np.int64(80): list(ROWS[0]), np.int64(81): list(ROWS[1])})
    Path("novel.plk").write_bytes(pickle.dumps(content))
    main(["convert", "novel.plk", "--out", "out"])
    assert arrays("out/test.npz") == (ROWS[:2].reshape(4, 3).tolist(), ["80", "80", "81", "81"])


@pytest.mark.parametrize(("row", "message"), [(np.ones(2), "shape"), (np.full(3, np.nan), "NaN")])
def test_a_bad_row_is_named(row, message):
    Path("a.plk").write_bytes(pickle.dumps({1: list(ROWS[0]), 7: [row]}))
    with pytest.raises(ExportError, match=f'row 2, of class "7", has .*{message}'):
        list(convert(Path("a.plk"), Path("out")))


@pytest.mark.parametrize("is_recent", [True, False])
def test_a_tensor_of_classes_is_divided_in_order(is_recent):
    torch.save(torch.from_numpy(ROWS), "mini.pt11", _use_new_zipfile_serialization=is_recent)
    with pytest.raises(ExportError, match="add up to the 5 classes"):
        list(convert(Path("mini.pt11"), Path("out"), [2, 1, 1]))
    main(["convert", "mini.pt11", "--out", "out", "--split", "3,1,1"])
    assert arrays("out/val.npz") == (ROWS[3].tolist(), ["3", "3"])
    assert arrays("out/test.npz") == (ROWS[4].tolist(), ["4", "4"])
    main(["convert", "mini.pt11", "--out", "whole"])
    assert arrays("whole/mini.npz")[0] == ROWS.reshape(10, 3).tolist()


class Printer:
    def __reduce__(self):
        return print, ("it ran",)


@pytest.mark.parametrize("is_recent", [True, False])
def test_a_checkpoint_runs_no_code(is_recent, capsys):
    torch.save({"weight": Printer()}, "a.pt", _use_new_zipfile_serialization=is_recent)
    with pytest.raises(ExportError, match="print"):
        load_checkpoint("a.pt")
    assert capsys.readouterr().out == ""


def test_a_checkpoint_as_pytorch_0_3_wrote_it_on_a_gpu_loads():
    class Old:
        def __reduce__(self):
            return torch._utils._rebuild_tensor, (torch.arange(6.0)._typed_storage(), 0, (2, 3), (3, 1))

    torch.save(collections.OrderedDict(weight=Old()), "a.pkl", _use_new_zipfile_serialization=False)
    saved = Path("a.pkl").read_bytes()
    on_gpu = saved.replace(b"X\x03\0\0\0cpu", b"U\x06cuda:0").replace(b"ctorch\nFloat", b"ctorch.cuda\nFloat")
    assert b"cuda:0" in on_gpu
    assert b"torch.cuda" in on_gpu
    Path("a.pkl").write_bytes(on_gpu)
    assert load_checkpoint("a.pkl")["weight"].tolist() == [[0, 1, 2], [3, 4, 5]]


def test_features_are_saved_in_test_mode_under_their_class_names():
    module = nn.Sequential(nn.Linear(3, 2), nn.Dropout(0.9))
    dataset = TensorDataset(torch.rand(5, 3), torch.tensor([1, 0, 0, 1, 1]))
    dataset.classes = ["fox", "owl"]
    save_features("features/test.npz", module, DataLoader(dataset, 2))
    features, labels = arrays("features/test.npz")
    torch.testing.assert_close(torch.tensor(features), module[0](dataset.tensors[0]))
    assert (labels, module.training) == (["owl", "fox", "fox", "owl", "owl"], True)
    with pytest.raises(ExportError, match=r"gives \[6\] for a batch of 2"):
        save_features("bad.npz", nn.Flatten(0), DataLoader(dataset, 2))


def test_one_backbone_has_one_file_until_its_weights_change():
    backbone = nn.Sequential(nn.Conv2d(3, 4, 9, 9), nn.BatchNorm2d(4), nn.Flatten(), nn.Linear(64, 8))
    export_encoder("a", backbone, TRANSFORM)
    export_easyfsl("b", PrototypicalNetworks(backbone), TRANSFORM)
    export_encoder("a", backbone, TRANSFORM, config="again/adapters.json")
    first = Path("a-encoder.onnx").read_bytes()
    assert Path("again/a-encoder.onnx").read_bytes() == first
    assert [path.name for path in Path().glob("*.onnx")] == ["a-encoder.onnx"]

    backbone[3].weight.data[0, 0] += 1
    export_encoder("a", backbone, TRANSFORM)
    a, b = (Path(entry["path"]).read_bytes() for entry in read("adapters.json")["encoders"].values())
    assert (a != first, b == first) == (True, True)
