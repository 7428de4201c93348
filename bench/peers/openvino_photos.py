"""Photos to DINOv2's tokens with OpenVINO, at its default precision and 224 pixels."""

import sys
from pathlib import Path

import numpy as np
from harness import peer_parser, report, timed
from PIL import Image

# Importing OpenVINO would otherwise import its model converter, which sends usage statistics.
sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
import openvino  # noqa: E402

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
RESIZE, CROP = 256, 224


def tensor(path: Path) -> np.ndarray:
    image = Image.open(path).convert("RGB")
    width, height = (round(side * RESIZE / min(image.size)) for side in image.size)
    left, top = (width - CROP) // 2, (height - CROP) // 2
    middle = image.resize((width, height), Image.Resampling.BICUBIC).crop(
        (left, top, left + CROP, top + CROP)
    )
    return ((np.asarray(middle, np.float32) / 255 - MEAN) / STD).transpose(2, 0, 1)[None]


def embed(graph: Path, folder: Path, threads: int) -> None:
    core = openvino.Core()
    model = core.read_model(graph)
    model.reshape([1, 3, CROP, CROP])
    compiled = core.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": threads})
    for path in sorted(folder.glob("*/*")):
        compiled(tensor(path))


if __name__ == "__main__":
    parser = peer_parser(__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    report(timed(lambda: embed(args.graph, args.folder, args.threads))[0])
