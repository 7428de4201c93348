"""What every peer shares: its flags, its clock, and the line that bench/src/speed.ts reads."""

import argparse
import json
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def peer_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--threads", type=int, required=True)
    return parser


def timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def report(seconds: float, accuracy: float | None = None, peak_bytes: int | None = None) -> None:
    found = {"seconds": seconds, "accuracy": accuracy, "peakBytes": peak_bytes}
    print(json.dumps({key: value for key, value in found.items() if value is not None}))
