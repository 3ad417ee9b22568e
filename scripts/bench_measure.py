"""Times reading, measuring and comparing against their targets, in B.

Run it as `python scripts/bench_measure.py`. It exits with 1 if a target is missed.
"""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from timing import CORPORA, cpu_seconds, unit_seconds

import lsazip
from lsazip.report.per_token import write_per_token

BIBLE = CORPORA / "kjv.txt"
TABLE_7 = "10000,30000,100000,300000,915860"
SMALL_FILES, SMALL_BYTES = 1000, 4000


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    target: float | None = None


def run_command(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a whole lsazip process."""
    command = [sys.executable, "-m", "lsazip", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def command_seconds(*arguments: object, runs: int = 5) -> float:
    return statistics.median(run_command(*arguments)[0] for _ in range(runs))


def split_with_re() -> list[int]:
    """The peer: what a researcher would write to number the words of a file."""
    numbers: dict[str, int] = {}
    words = re.findall(r"\w+(?:['’]\w+)*|\S", BIBLE.read_text("utf-8-sig"))
    return [numbers.setdefault(word, len(numbers)) for word in words]


def bible_figures(folder: Path, unit: float) -> Iterator[Figure]:
    def write_csv() -> None:
        with (folder / "bits.csv").open("wb") as stream:
            write_per_token(lsazip.measure(BIBLE, per_token=True).per_token, "csv", stream)

    table = command_seconds("compare", BIBLE, "--tokens", "kjv", "--prefixes", TABLE_7)
    yield Figure("Table 7, the whole process", table / unit, "B", 8)
    yield Figure(
        "tokenising by words", cpu_seconds(lambda: lsazip.tokenize(BIBLE)) / unit, "B", 1.5
    )
    yield Figure("  the same with re and a dict", cpu_seconds(split_with_re) / unit, "B")
    yield Figure("measure, from the file", cpu_seconds(lambda: lsazip.measure(BIBLE)) / unit, "B")
    yield Figure("per-token CSV, from the file", cpu_seconds(write_csv) / unit, "B", 5)


def stream_figures(folder: Path, megabytes: int) -> Iterator[Figure]:
    books = [CORPORA / name for name in ("kjv.txt", "warpeace.txt", "book1", "world192.txt")]
    data, path = b"".join(book.read_bytes() for book in books), folder / "large.txt"
    with path.open("wb") as stream:
        while stream.tell() < megabytes * 1e6:
            stream.write(data)
    seconds, peak = run_command("measure", path)
    bible = cpu_seconds(lambda: lsazip.measure(BIBLE)) / BIBLE.stat().st_size
    ratio = seconds / path.stat().st_size / bible
    yield Figure(f"{megabytes} MB of text, per byte", ratio, "x the Bible", 1.5)
    yield Figure(f"{megabytes} MB of text, peak memory", peak, "MB", 500)


def small_file_figures(folder: Path, unit: float) -> Iterator[Figure]:
    text, small = (CORPORA / "warpeace.txt").read_text("utf-8-sig"), folder / "small"
    small.mkdir()
    for number in range(SMALL_FILES):
        start = number * (len(text) - SMALL_BYTES) // SMALL_FILES
        (small / f"{number}.txt").write_text(text[start : start + SMALL_BYTES], "utf-8")

    def seconds(alphabet: int, *predictors: str) -> float:
        options = [word for name in predictors for word in ("-p", name)]
        return command_seconds("compare", small, "--alphabet", alphabet, *options, runs=3)

    yield Figure("1,000 files, seven predictors", seconds(10**6) / unit, "B")
    rules = ("kt", "good-turing", "lsa:max-depth=40")  # plain lsa has more depths at a larger d
    ratio = seconds(2**32, *rules) / seconds(10**4, *rules)
    yield Figure("1,000 files, d = 2^32", ratio, "x d = 10,000", 1.5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=400, help="the size of the long text")
    megabytes = parser.parse_args().megabytes
    unit, missed = unit_seconds(BIBLE.read_bytes()), False
    print(f"B = {unit:.3f} s")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # First, as a child's peak memory starts from that of its parent.
        groups = [stream_figures(folder, megabytes), bible_figures(folder, unit)]
        for group in [*groups, small_file_figures(folder, unit)]:
            for figure in group:
                misses = figure.target is not None and figure.value > figure.target
                verdict = f"at most {figure.target:g}" if figure.target else ""
                line = f"{figure.name:<34}{figure.value:8.2f} {figure.unit:<14}{verdict}"
                print(line + "  MISSED" * misses, flush=True)
                missed |= misses
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
