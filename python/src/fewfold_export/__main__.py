"""The command line: python -m fewfold_export convert PICKLES --out FOLDER."""

import argparse
from pathlib import Path

from .convert import convert
from .errors import ExportError


def counts(text: str) -> list[int]:
    return [int(count) for count in text.split(",")]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m fewfold_export")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser(
        "convert", help="turn pickled images or features into .npz files that fewfold reads"
    )
    command.add_argument("source", type=Path, help="a pickle, or a folder or zip of them")
    command.add_argument("--out", type=Path, required=True, help="the folder to write")
    command.add_argument(
        "--split",
        type=counts,
        metavar="TRAIN,VAL,TEST",
        help="the classes of each split in a .pt, as in 64,16,20",
    )
    options = parser.parse_args(arguments)
    try:
        for line in convert(options.source, options.out, options.split):
            print(line)
    except (ExportError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
