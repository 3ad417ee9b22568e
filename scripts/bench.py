"""Run benchmarks, and print each figure beside its target.

    python scripts/bench.py                      list the cases
    python scripts/bench.py levels.sizes --peers one case
    python scripts/bench.py english --on FOLDER  a group's quick cases, on your own files
    python scripts/bench.py all --save old.json  every quick case; later, --against old.json

It exits with 1 if a target is missed. Targets are set for each case's own files, so on other
files a miss is only shown.
"""

import argparse
import json
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import reporting
from benchmarks.cases import CASES
from benchmarks.inputs import Run, files_in


def new_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help="a case, a group of them, or all")
    add("--on", nargs="+", type=Path, metavar="PATH", help="files, or folders of them")
    add("--runs", type=int, default=3, help="of each timing, whose median is taken")
    add("--megabytes", type=int, help="the size of the input, for a case that makes a long one")
    add("--peers", action="store_true", help="also time the slow peers that are installed")
    add("--rows", default="", metavar="WORD", help="only a table's rows that have this word")
    add("--plot", type=Path, metavar="PATH", help="where a case draws its plot")
    add("--save", type=Path, metavar="PATH", help="write the figures as JSON")
    add("--against", type=Path, metavar="PATH", help="show each figure's ratio to a saved one")
    return parser


def cases_named(name: str) -> list[str]:
    """A slow case runs only under its own name."""
    if name in CASES:
        return [name]
    quick = (each for each, case in CASES.items() if not case.is_slow)
    return [each for each in quick if name in ("all", each.partition(".")[0])]


def list_cases() -> None:
    for name, case in CASES.items():
        print(f"{name:28}{case.summary}{' (slow)' * case.is_slow}")


def run_case(name: str, options: argparse.Namespace) -> None:
    files = files_in(options.on or CASES[name].paths)
    if not files:
        sys.exit(f"{name} has no files to run on: name some with --on")
    group, _, function = name.partition(".")
    job = getattr(import_module(f"benchmarks.{group}"), function)
    reporting.begin(name)
    with tempfile.TemporaryDirectory() as folder:
        settings = options.runs, options.megabytes, options.peers, options.rows, options.plot
        job(Run(files, Path(folder), *settings))


def main() -> None:
    parser = new_parser()
    options = parser.parse_args()
    if not options.names:
        return list_cases()
    for name in options.names:
        if not cases_named(name):
            parser.error(f"no quick case is named {name!r}; with no arguments, all are listed")
    if options.against:
        reporting.earlier.update(json.loads(options.against.read_text("utf-8")))
    for name in options.names:
        for case in cases_named(name):
            run_case(case, options)
    if options.save:
        options.save.write_text(json.dumps(reporting.figures, indent=1), "utf-8")
    if reporting.missed and not options.on:
        sys.exit("\nmissed:\n" + "\n".join(reporting.missed))


if __name__ == "__main__":
    main()
