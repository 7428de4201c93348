"""EasyFSL's transductive methods on given episodes of embeddings. The time is CPU time."""

import time
from pathlib import Path

import easyfsl.methods
import numpy as np
import torch
from harness import peer_parser, report

WAY = 5


def main() -> None:
    parser = peer_parser(__doc__)
    parser.add_argument("method")
    parser.add_argument("episodes", type=Path, help="[episodes, way, 1 + query, D]")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    episodes = torch.from_numpy(np.load(args.episodes))
    tasks = [(each[:, 0].contiguous(), each[:, 1:].flatten(0, 1)) for each in episodes]
    labels = torch.arange(WAY)
    truth = labels.repeat_interleave(episodes.shape[2] - 1)
    model = getattr(easyfsl.methods, args.method)()

    @torch.no_grad()
    def accuracy(support: torch.Tensor, queries: torch.Tensor) -> float:
        model.process_support_set(support, labels)
        return float((model(queries).argmax(1) == truth).float().mean())

    for task in tasks[: len(tasks) // 4]:
        accuracy(*task)
    start = time.process_time()
    accuracies = [accuracy(*task) for task in tasks]
    report(time.process_time() - start, float(np.mean(accuracies)))


if __name__ == "__main__":
    main()
