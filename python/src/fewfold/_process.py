"""Finds the command and runs it, passing on its warnings and progress."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ._errors import FewfoldError, InputError

CALLER = 5  # how far the user's own line is up the stack from a warning


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes
    message: str  # standard error, without warnings and progress


def run(arguments: Sequence[str]) -> Outcome:
    # A notebook or a terminal redraws one line, so it can take more updates than a log.
    is_live = "ipykernel" in sys.modules or sys.stderr.isatty()
    environment = ({"FEWFOLD_PROGRESS_SECONDS": "0.25"} if is_live else {}) | os.environ
    # The result goes to a file, because a second pipe would fill up while standard error is being read.
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                [*_find_command(), *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                env=environment,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            if error.errno == errno.E2BIG:
                raise InputError(
                    "the paths do not fit on one command line. Name their folders instead."
                ) from error
            raise FewfoldError(f"cannot start fewfold, which needs Node on the path: {error}") from error
        with process:
            try:
                message = _relay(process.stderr or [], is_live)
            except BaseException:  # Ctrl-C. The command finishes any file that it is writing, and then stops.
                process.terminate()
                process.wait()
                raise
        output.seek(0)
        return Outcome(process.returncode, output.read(), message)


def _find_command() -> list[str]:
    """Looks where npx does: in the nearest project or clone, and then on the path."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        for package in (folder / "node_modules" / "fewfold", folder):
            if (package / "adapters.schema.json").is_file() and (package / "api" / "bin.js").is_file():
                return ["node", str(package / "api" / "bin.js")]
    if installed := shutil.which("fewfold"):
        # On Windows that is a batch file, which would let the shell read the arguments.
        script = Path(installed).parent / "node_modules" / "fewfold" / "api" / "bin.js"
        return ["node", str(script)] if script.is_file() else [installed]
    raise FewfoldError(
        f"cannot find the fewfold command in node_modules at or above {Path.cwd()}, or on the path. "
        "Install the npm package in your project, or work inside a clone after `npm ci`."
    )


def _relay(lines: Iterable[str], is_live: bool) -> str:
    rest = []
    drawn = ""
    for line in lines:
        kind, _, text = line.rstrip("\n").partition(": ")
        if kind == "progress" and is_live:
            drawn = _redraw(drawn, text)
        elif kind == "progress":
            sys.stderr.write(line)
        elif kind == "warning":
            drawn = _redraw(drawn, "")
            warnings.warn(text, stacklevel=CALLER)
        else:
            rest.append(line.removeprefix("error: "))
    _redraw(drawn, "")
    return "".join(rest).strip()


def _redraw(old: str, new: str) -> str:
    new = new[: shutil.get_terminal_size().columns - 1]
    if old or new:
        print(f"\r{new.ljust(len(old))}", end="" if new else "\r", file=sys.stderr, flush=True)
    return new
