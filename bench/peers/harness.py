"""What every peer shares: its flags, its clock, and the line that bench/src/speed.ts reads."""

import argparse
import json
import re
import time
from collections.abc import Callable
from pathlib import Path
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


def peak_bytes() -> int | None:
    """From VmHWM, where there is one: `getrusage` starts from the size of the parent."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return 1024 * int(found[1]) if found else None


def report(seconds: float, accuracy: float | None = None, peak: int | None = None) -> None:
    found = {"seconds": seconds, "accuracy": accuracy, "peakBytes": peak}
    print(json.dumps({key: value for key, value in found.items() if value is not None}))
