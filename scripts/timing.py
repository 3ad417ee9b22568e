"""What the benchmarks share: their files, their clocks, and the line that states a figure.

Their unit is B, the CPU time of bz2 at level 9 on the same file. Peak memory needs Linux.
"""

import argparse
import bz2
import gzip
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"
BIBLE = "kjv.txt"
LSAZIP = [sys.executable, "-m", "lsazip"]

# A child's peak memory starts from its parent's, so a small parent stands in between.
_SMALL_PARENT = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
_TIMED_STATEMENT = """import time, numpy, lsazip
[getattr(lsazip, name) for name in lsazip.__all__ if 'lsazip.' + name in {statement!r}]
{setup}
start = time.thread_time()
{statement}
print(time.thread_time() - start, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])
"""
_missed: list[str] = []

Part = Callable[[argparse.Namespace], None]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def new_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[CORPORA], metavar="PATH", help="files, or folders"
    )
    return parser


def run_parts(
    parser: argparse.ArgumentParser,
    quick: Mapping[str, Part],
    slow: Mapping[str, Part] = {},
    any_text: bool = False,
) -> None:
    """Run the `quick` parts, or those of --only. Each gets the options, with `files` added.

    With `any_text` the targets hold for whatever files are given.
    """
    parts = {**quick, **slow}
    parser.add_argument("--only", action="append", choices=parts, help="a part; repeat it for more")
    options = parser.parse_args()
    found = (sorted(path.iterdir()) if path.is_dir() else [path] for path in options.paths)
    options.files = [x for paths in found for x in paths if x.is_file() and x.stat().st_size]
    if not options.files:
        parser.error("name a folder of files to run on")
    for name in options.only or quick:
        parts[name](options)
    if not any_text and main_text(options.files).name != BIBLE:
        print(
            f"\nThe targets are set for the King James Bible, as {BIBLE}, and not for these files."
        )
    elif _missed:
        sys.exit("\nmissed: " + "; ".join(_missed))


def read(path: Path) -> bytes:
    """A file's bytes, unpacked if it is a .gz or one of dictd's .dz."""
    data = path.read_bytes()
    return gzip.decompress(data) if path.suffix in (".gz", ".dz") else data


def main_text(files: Sequence[Path]) -> Path:
    """The King James Bible, which the targets are set for, or else the largest file."""
    return max(files, key=lambda path: (path.name == BIBLE, path.stat().st_size))


def long_text(files: Sequence[Path], size: int) -> bytes:
    """The files as UTF-8, largest first, and repeated if they come to less than `size` bytes."""
    largest_first = sorted(files, key=lambda path: -path.stat().st_size)
    texts = (data for data in map(read, largest_first) if b"\0" not in data)
    joined = b"".join(texts).decode(errors="ignore").encode()
    return (joined * (size // len(joined) + 1))[:size].decode(errors="ignore").encode()


def cpu_seconds(job: Callable[[], object], runs: int = 5) -> float:
    """The median CPU time of `job` in this process."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return statistics.median(times)


def unit_seconds(data: bytes, runs: int = 5) -> float:
    """B for `data`."""
    return cpu_seconds(lambda: bz2.compress(data, 9), runs)


def command_cost(*command: object, folder: Path | None = None) -> Cost:
    """The CPU time and peak memory of a whole process."""
    return _cost([_SMALL_PARENT, *map(str, command)], folder)


def statement_cost(setup: str, statement: str, folder: Path | None = None) -> Cost:
    """The CPU time of `statement` in a fresh interpreter, and that process's peak memory."""
    return _cost([_TIMED_STATEMENT.format(setup=setup, statement=statement)], folder)


def report(
    what: str, value: float, unit: str, *, most: float | None = None, least: float | None = None
) -> None:
    """Print a figure beside its target. A miss on the Bible makes `run_parts` exit with 1."""
    target = f"at most {most:g}" if most else f"at least {least:g}" if least else ""
    if (most and value > most) or (least and value < least):
        _missed.append(what.strip())
        target += "  MISSED"
    print(f"{what:<56}{value:9.3f} {unit:<5}{target}".rstrip(), flush=True)


def _cost(program: list[str], folder: Path | None) -> Cost:
    output = subprocess.check_output([sys.executable, "-c", *program], cwd=folder)
    seconds, kibibytes = map(float, output.split())
    return Cost(seconds, kibibytes * 1024 / 1e6)
