"""LightGBM with 100 trees: the one method that the GBRFF paper found faster than GBRFF2."""

from functools import partial
from pathlib import Path

import numpy as np
from harness import peer_parser, report, timed
from lightgbm import LGBMClassifier


def main() -> None:
    parser = peer_parser(__doc__)
    parser.add_argument(
        "splits", type=Path, nargs="+", help="tables with the training rows first and the label last"
    )
    parser.add_argument("--train-rows", type=int, required=True)
    args = parser.parse_args()

    def measure(path: Path) -> tuple[float, float]:
        training, test = np.split(np.load(path), [args.train_rows])
        model = LGBMClassifier(n_estimators=100, n_jobs=args.threads, verbose=-1)
        seconds, _ = timed(partial(model.fit, np.ascontiguousarray(training[:, :-1]), training[:, -1]))
        return seconds, model.score(test[:, :-1], test[:, -1])

    measure(args.splits[0])  # warms up, as fewfold's side does
    seconds, accuracy = np.mean([measure(path) for path in args.splits], axis=0)
    report(float(seconds), float(accuracy))


if __name__ == "__main__":
    main()
