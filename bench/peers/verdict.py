"""ProtoNet with SimForest, from image files to an accuracy, in Pillow, ONNX Runtime and scikit-learn."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from harness import peak_bytes, peer_parser, report, timed
from numpy.typing import NDArray
from PIL import Image
from sklearn.ensemble import RandomForestClassifier

Floats = NDArray[np.float32]
Rows = NDArray[np.int64]

WAY, SHOT, QUERY, EPISODES = 5, 1, 15, 1000
PAIRS = 12_800
TEMPERATURE = 16
MEAN = np.array([0.5071, 0.4865, 0.4409], np.float32)
STD = np.array([0.2673, 0.2564, 0.2762], np.float32)
BATCH = 32
# The forest scores this many episodes in one call, since a call has a high fixed cost.
BLOCK = 100

random = np.random.default_rng(0)


def listed(folder: Path) -> tuple[list[Path], list[Rows]]:
    """The files, and each class's places among them."""
    classes = [sorted(each.iterdir()) for each in sorted(folder.iterdir())]
    files = [file for each in classes for file in each]
    return files, np.split(np.arange(len(files)), np.cumsum([len(each) for each in classes])[:-1])


def embed(files: list[Path], models: list[Path], threads: int) -> list[Floats]:
    """Decodes each image once. Each thread takes whole batches, so decoding does not leave a core idle."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    sessions = [onnxruntime.InferenceSession(path, options) for path in models]

    def run(start: int) -> list[Floats]:
        images = np.stack([Image.open(file).convert("RGB") for file in files[start : start + BATCH]])
        pixels = ((images.astype(np.float32) / 255 - MEAN) / STD).transpose(0, 3, 1, 2)
        return [each.run(None, {each.get_inputs()[0].name: pixels})[0] for each in sessions]

    with ThreadPoolExecutor(threads) as pool:
        batches = list(pool.map(run, range(0, len(files), BATCH)))
    return [np.concatenate(column) for column in zip(*batches, strict=True)]


def fit_forest(folder: Path, model: Path, threads: int) -> RandomForestClassifier:
    """Embeds only the images that the pairs hold, as fewfold does."""
    files, classes = listed(folder)
    pairs = []
    for turn in range(PAIRS // 2):
        own = turn % len(classes)
        other = (own + random.integers(1, len(classes))) % len(classes)
        pairs.append(random.choice(classes[own], 2, replace=False))
        pairs.append([random.choice(classes[own]), random.choice(classes[other])])
    used, places = np.unique(np.ravel(pairs), return_inverse=True)
    (features,) = embed([files[i] for i in used], [model], threads)
    forest = RandomForestClassifier(200, max_features=4, n_jobs=threads, random_state=0)
    return forest.fit(np.abs(features[places[::2]] - features[places[1::2]]), [1, 0] * (PAIRS // 2))


def differences(features: Floats, episodes: Rows) -> Floats:
    """Each query less each class mean, [episodes, queries, way, D], from [episodes, way, shot + query]."""
    means = features[episodes[:, :, :SHOT]].mean(2)
    queries = features[episodes[:, :, SHOT:].reshape(len(episodes), -1)]
    return queries[:, :, None] - means[:, None]


def accuracy(data: Path, baseline: Path, plugin: Path, threads: int) -> float:
    forest = fit_forest(data / "train", plugin, threads)
    files, classes = listed(data / "test")
    ours, theirs = embed(files, [baseline, plugin], threads)
    episodes = np.array(
        [
            [
                random.choice(classes[c], SHOT + QUERY, replace=False)
                for c in random.permutation(len(classes))[:WAY]
            ]
            for _ in range(EPISODES)
        ]
    )
    right = []
    for block in np.split(episodes, EPISODES // BLOCK):
        apart = differences(ours, block)
        logits = -np.einsum("eqcd,eqcd->eqc", apart, apart) / TEMPERATURE
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        pairs = differences(theirs, block).reshape(-1, theirs.shape[1])
        same = forest.predict_proba(np.abs(pairs, out=pairs))[:, 1].reshape(odds.shape)
        answers = (odds / odds.sum(-1, keepdims=True) + same).argmax(-1)
        right.append(answers == np.repeat(np.arange(WAY), QUERY))
    return float(np.mean(right))


def main() -> None:
    parser = peer_parser(__doc__)
    for name in ("data", "baseline", "plugin"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    seconds, found = timed(lambda: accuracy(args.data, args.baseline, args.plugin, args.threads))
    report(seconds, found, peak_bytes())


if __name__ == "__main__":
    main()
