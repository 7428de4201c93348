"""Writes the same six images as pandas, Hugging Face and NumPy save them, into the working folder."""

import json
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

pixels = np.random.default_rng(0).integers(0, 256, (6, 8, 7, 3), dtype="u1")
numbers = np.array([0, 0, 0, 1, 1, 1])
NAMES = ["owl", "wren"]


def place(name: str) -> Path:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)


def png(image: np.ndarray) -> bytes:
    buffer = BytesIO()
    Image.fromarray(image).save(buffer, "PNG")
    return buffer.getvalue()


def shard(name: str, rows: list[int], labels: list[int]) -> None:
    images = [{"bytes": png(pixels[row]), "path": "image.png"} for row in rows]
    features = {"img": {"_type": "Image"}, "label": {"names": NAMES, "_type": "ClassLabel"}}
    table = pa.table({"img": images, "label": labels})
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    pq.write_table(table, place(name), row_group_size=2)


frame = pd.DataFrame({"id": range(6), "bird": [NAMES[number] for number in numbers]})
for row, image in enumerate(pixels):
    place(f"folders/{NAMES[numbers[row]]}/{row}.png").write_bytes(png(image))
    for codec in ("snappy", "zstd", "lz4"):
        place(f"{codec}/images/{row}.png").write_bytes(png(image))
        frame.to_parquet(f"{codec}/labels.parquet", compression=codec)

shard("hub/data/train-00000-of-00002.parquet", [0, 1, 2, 3], [0, 0, 0, 1])
shard("hub/data/train-00001-of-00002.parquet", [4, 0, 5], [1, -1, 1])
shard("hub/data/test-00000-of-00001.parquet", [0, 1], [-1, -1])

flat = pixels.reshape(6, -1)
for name, convert in {
    "fortran": np.asfortranarray,
    "big-endian": lambda array: array.astype(">i4"),
    "int64": lambda array: array.astype("i8"),
}.items():
    labels = {"labels": convert(np.eye(2, dtype="u1")[numbers]), "class_names": NAMES}
    np.savez(f"{name}.npz", images=convert(pixels), **labels)
    np.savez_compressed(f"{name}-compressed.npz", images=convert(pixels), **labels)
    np.savez(f"{name}-features.npz", features=convert(flat), **labels)
pd.DataFrame({"embedding": list(flat.astype("f4")), "class_name": frame["bird"]}).to_parquet(
    "zstd-features.parquet", compression="zstd"
)
