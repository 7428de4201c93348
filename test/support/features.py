"""Writes one set of features into the working directory, in sound forms and in faulty ones."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

SPLITS, CLASSES, ROWS, WIDTH = ("train", "val", "test"), 8, 12, 6
random = np.random.default_rng(0)


def frame(features, labels):
    return pd.DataFrame({"embedding": list(features), "class_name": labels})


def place(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return name


together, expected = {}, []
for number, split in enumerate(SPLITS):
    classes = np.tile(range(CLASSES), ROWS)
    # Exact in every type that is written.
    x = random.normal(random.normal(size=(CLASSES, WIDTH))[classes], 0.7).astype("f2").astype("f4")
    y = 10 * (number + 1) + classes
    expected.append([[str(label), x[y == label].tolist()] for label in sorted(set(y))])
    together |= {f"{split}_features": x.astype("f2"), f"{split}_labels": y}
    np.savez(place(f"npz/{split}.npz"), features=x, labels=y)
    np.savez_compressed(place(f"compressed/cub-{split}.npz"), embeddings=x.astype("f8"), labels=y.astype(str))
    frame(x, y.astype(str)).to_parquet(
        place(f"easyfsl/{split}/model.parquet.gzip"), index=False, compression="gzip"
    )
    pages = {"row_group_size": 40, "data_page_size": 100, "write_batch_size": 7, "use_dictionary": False}
    frame(x.astype("f8"), y).to_parquet(place(f"snappy/{split}.parquet"), **pages)
Path("expected.json").write_text(json.dumps(expected))
np.savez("one.npz", **together)
np.savez("all.npz", features=random.normal(size=(240, WIDTH)), labels=np.arange(240) % 24)

spoilt = x.copy()
spoilt[7, 2] = np.nan
ragged = [row[:5] if i == 7 else row for i, row in enumerate(x)]
np.savez("nan.npz", features=spoilt, labels=y)
np.savez("ragged.npz", features=np.array(ragged, object), labels=y)
np.savez("mismatched.npz", features=x, labels=y[1:])
np.savez("widths.npz", train_features=x, train_labels=y, test_features=x[:, :5].copy(), test_labels=y)
frame(spoilt, y).to_parquet("nan.parquet")
frame(ragged, y).to_parquet("ragged.parquet")
frame(x, [None if i == 7 else str(label) for i, label in enumerate(y)]).to_parquet("unlabelled.parquet")
pd.DataFrame({"a": y, "b": y}).to_parquet("columns.parquet")
Path("cut.parquet").write_bytes(Path("nan.parquet").read_bytes()[:500])
Path("novel.plk").write_bytes(b"")
