"""Sizes and CPU times of each level beside the peers, in B and on one thread."""

import bz2
import csv
import gzip
import itertools
import lzma
import random
import shutil
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import lsazip
from benchmarks.inputs import SHARED, Run, main_text, read
from benchmarks.peers import by_filter, by_zpaq, by_zstd, peers
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import RoundTrip, our_round_trip, round_trip, unit_seconds

ZSTD_LEVELS = [1, 3, 9, 19]
LLM_SAMPLE = 40_000  # bytes
LEVELS = {
    "lsazip --fastest": {"fastest": True},
    "lsazip --fast": {"fast": True},
    "lsazip": {},
    "lsazip --best": {"best": True},
}
MOST_B = {"lsazip": 3.0, "lsazip --best": 25.0, "lsazip --fast": 1.5}  # on the main text
MOST_SLOWDOWN = 5.0  # per byte, of any input against the main text


def file_table(path: Path, run: Run) -> dict[str, float]:
    """Returns each one's time in B, the slower way."""
    data = read(path)
    unit, times = unit_seconds(data, run.runs), {}
    print_head(f"{path.name}, B = {unit:.3f} s", f"{len(data):,}", "Compress, B", "Decompress, B")
    ours = ((name, our_round_trip(data, run.runs, **level)) for name, level in LEVELS.items())
    others = peers(data, run.folder) if run.peers else ()
    for name, (size, packing, unpacking) in itertools.chain(ours, others):
        print_row(name, size, f"{packing / unit:.2f}", f"{unpacking / unit:.2f}")
        times[name] = max(packing, unpacking) / unit
    return times


def slow_inputs(text: bytes) -> dict[str, bytes]:
    generator, size = random.Random(0), len(text)
    letters = string.ascii_lowercase.encode()
    words = itertools.islice(itertools.product(letters, repeat=5), size // 6)
    return {
        "text that turns into noise": text[: -size // 8] + generator.randbytes(size // 8),
        "one repeated byte": b"\0" * size,
        "one endless word": bytes(generator.choices(letters, k=size)),
        "all-distinct words": b" ".join(map(bytes, words)),
        "random bytes": generator.randbytes(size),
        "random 7-bit bytes": bytes(generator.choices(range(128), k=size)),
        "nearly random bytes": bytes(generator.choices(range(230), k=size)),
        "a random walk": bytes(
            place % 256 for place in itertools.accumulate(generator.choices(range(128), k=size))
        ),
    }


def sizes(run: Run) -> None:
    times = {path: file_table(path, run) for path in run.files}
    text = main_text(run.files)
    print()
    for name, most in MOST_B.items():
        report(f"{name} on {text.name}, the slower way", times[text][name], "B", most=most)


def by_llm(data: bytes) -> RoundTrip:
    """The size is the whole file's. Decoding that would take long, so the times are a sample's.

    They hold only for texts that the model codes, and not for those that it leaves to --best.
    """
    sample = data[:LLM_SAMPLE]
    _, *times = our_round_trip(sample, 1, predictor="llm")
    size = len(lsazip.compress(data, predictor="llm"))
    return RoundTrip(size, *(seconds * len(data) / len(sample) for seconds in times))


def plotted(path: Path, run: Run, with_llm: bool) -> Iterator[tuple[str, str, RoundTrip]]:
    """Each program and level. The slow ones run once."""
    data = read(path)
    for name, options in LEVELS.items():
        runs = run.runs if "fastest" in options else 1
        yield "lsazip", name.partition(" ")[2] or "default", our_round_trip(data, runs, **options)
    if with_llm:
        yield "lsazip", "-p llm", by_llm(data)
    for level in ZSTD_LEVELS:
        yield "zstd", f"-{level}", by_zstd(data, level, run.runs if level < 10 else 1)
    yield "xz", "-6", round_trip(lzma.compress, lzma.decompress, data, 1)
    yield "bzip2", "-9", round_trip(bz2.compress, bz2.decompress, data, 1)
    yield (
        "gzip",
        "-6",
        round_trip(partial(gzip.compress, compresslevel=6), gzip.decompress, data, 1),
    )
    if run.peers and shutil.which("bzip3"):
        yield "bzip3", "", by_filter("bzip3 -b 16", data)
    if run.peers and shutil.which("zpaq"):
        yield "zpaq", "-m5", by_zpaq(data, run.folder)
    with (SHARED / "bulk/INDEX.tsv").open(newline="") as file:  # bsc is not in Debian
        for row in csv.DictReader(file, delimiter="\t"):
            if (row["file"], int(row["bytes"])) == (path.name.removesuffix(".xz"), len(data)):
                unit = unit_seconds(data, run.runs)
                times = (unit * float(row[f"bsc_{way}_B"]) for way in ("compress", "decompress"))
                yield "bsc", "", RoundTrip(int(row["bsc"]), *times)


def plot(run: Run, with_llm: bool = False) -> None:
    """Geometric means over the files. A program is left out unless it has figures for all."""
    from benchmarks.size_plot import Point, draw_sizes

    lengths, rows = {path: len(read(path)) for path in run.files}, defaultdict(list)
    for path, length in lengths.items():
        found = plotted(path, run, with_llm)
        trips = {(program, level): trip for program, level, trip in found}
        for key, (size, *times) in trips.items():
            speeds = (length / seconds / 1e6 for seconds in times)
            rows[key].append((size / trips["xz", "-6"].size, *speeds))
    points = [
        Point(*key, *map(geometric_mean, zip(*row, strict=True)))
        for key, row in rows.items()
        if len(row) == len(lengths)
    ]
    print_head("Program", "size, of xz -6", "compress, MB/s", "decompress, MB/s")
    for program, level, size, *speeds in points:
        print_row(f"{program} {level}", f"{size:.3f}", *(f"{speed:.4g}" for speed in speeds))
    if run.plot:
        name = run.files[0].name.removesuffix(".xz")
        title = f"Means of {len(lengths)} files" if len(lengths) > 1 else name
        draw_sizes(points, title, run.plot)


def plot_with_llm(run: Run) -> None:
    plot(run, with_llm=True)


def hard_inputs(run: Run) -> None:
    text = read(main_text(run.files))
    inputs = slow_inputs(text)
    print("Time per byte against the main text's, the slower way")
    for level in ("lsazip", "lsazip --fast"):
        usual = our_round_trip(text, run.runs, **LEVELS[level])
        for name, data in inputs.items():
            result = our_round_trip(data, 1, **LEVELS[level])
            ratio = max(
                result.compress / usual.compress,
                result.decompress / usual.decompress,
            )
            report(f"{level}, {name}", ratio * len(text) / len(data), "x", most=MOST_SLOWDOWN)
