"""SimForest's forest in scikit-learn, and the same forest run by ONNX Runtime."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from harness import peer_parser, report, timed
from numpy.typing import NDArray
from onnx import TensorProto, helper
from sklearn.ensemble import RandomForestClassifier

Floats = NDArray[np.float32]
Predict = Callable[[Floats], Floats]

# The pairs of this many episodes go in one call, as they do in fewfold.
BLOCK = 100


def score(predict: Predict, queries: Floats, means: Floats) -> float:
    """The accuracy on queries [episodes, way x query, D], class by class, and means [episodes, way, D]."""
    way, width = means.shape[1:]
    labels = np.repeat(np.arange(way), queries.shape[1] // way)
    right = 0
    for start in range(0, len(queries), BLOCK):
        block = slice(start, start + BLOCK)
        rows = queries[block, :, None] - means[block, None]
        scores = predict(np.abs(rows, out=rows).reshape(-1, width))
        right += int((scores.reshape(-1, len(labels), way).argmax(-1) == labels).sum())
    return right / (len(queries) * len(labels))


def to_onnx(forest: RandomForestClassifier) -> bytes:
    """One TreeEnsembleRegressor whose output is the mean share of class 1."""
    columns: dict[str, list[Any]] = {}
    for index, estimator in enumerate(forest.estimators_):
        tree = estimator.tree_
        is_leaf = tree.children_left < 0
        leaves = np.flatnonzero(is_leaf)
        for name, values in {
            "nodes_treeids": np.full(tree.node_count, index),
            "nodes_nodeids": np.arange(tree.node_count),
            "nodes_featureids": np.maximum(tree.feature, 0),
            "nodes_modes": np.where(is_leaf, "LEAF", "BRANCH_LEQ"),
            "nodes_values": tree.threshold,
            "nodes_truenodeids": np.maximum(tree.children_left, 0),
            "nodes_falsenodeids": np.maximum(tree.children_right, 0),
            "target_treeids": np.full(len(leaves), index),
            "target_nodeids": leaves,
            "target_ids": np.zeros_like(leaves),
            "target_weights": tree.value[leaves, 0, 1] / len(forest.estimators_),
        }.items():
            columns.setdefault(name, []).extend(values.tolist())
    node = helper.make_node("TreeEnsembleRegressor", ["rows"], ["scores"], domain="ai.onnx.ml", n_targets=1)
    node.attribute.extend(helper.make_attribute(name, values) for name, values in columns.items())
    graph = helper.make_graph(
        [node],
        "forest",
        [helper.make_tensor_value_info("rows", TensorProto.FLOAT, [None, forest.n_features_in_])],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [None, 1])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def onnx_predictor(forest: RandomForestClassifier, path: Path, threads: int) -> Predict:
    if not path.exists():
        path.write_bytes(to_onnx(forest))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda rows: session.run(None, {"rows": rows})[0]


def main() -> None:
    parser = peer_parser(__doc__)
    parser.add_argument("job", choices=["fit", "score", "score-onnx"])
    parser.add_argument("folder", type=Path, help="has the arrays, and keeps the last fitted forest")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    queries, means = (np.load(args.folder / f"{name}.npy") for name in ("queries", "means"))
    saved = args.folder / "forest.pickle"

    def predict(rows: Floats) -> Floats:
        return np.asarray(forest.predict_proba(rows)[:, 1])

    if args.job == "fit":
        rows, labels = (np.load(args.folder / f"{name}.npy") for name in ("rows", "labels"))
        forest = RandomForestClassifier(200, max_features=4, n_jobs=args.threads, random_state=args.seed)
        seconds, _ = timed(lambda: forest.fit(rows, labels))
        saved.write_bytes(pickle.dumps(forest))
        report(seconds, score(predict, queries, means))
    else:
        forest = pickle.loads(saved.read_bytes())
        use_onnx = args.job == "score-onnx"
        chosen = onnx_predictor(forest, args.folder / "forest.onnx", args.threads) if use_onnx else predict
        report(*timed(lambda: score(chosen, queries, means)))


if __name__ == "__main__":
    main()
