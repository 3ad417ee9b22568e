"""Sizes and CPU times of each level beside the peers, in B and on one thread."""

import itertools
import random
import string
from pathlib import Path

from benchmarks.inputs import Run, main_text, read
from benchmarks.peers import peers
from benchmarks.reporting import print_head, print_row, report
from benchmarks.size_plot import Point, draw_sizes
from benchmarks.timing import (
    our_round_trip,
    unit_seconds,
)

LEVELS = {"lsazip": {}, "lsazip --fast": {"fast": True}, "lsazip --best": {"best": True}}
MOST_B = {"lsazip": 3.0, "lsazip --best": 25.0, "lsazip --fast": 1.5}  # on the main text
MOST_SLOWDOWN = 5.0  # per byte, of any input against the main text


def file_table(path: Path, run: Run) -> list[Point]:
    data = read(path)
    unit, points = unit_seconds(data, run.runs), []
    print_head(f"{path.name}, B = {unit:.3f} s", f"{len(data):,}", "Compress, B", "Decompress, B")
    ours = ((name, our_round_trip(data, run.runs, **level)) for name, level in LEVELS.items())
    others = peers(data, run.folder) if run.peers else ()
    for name, (size, packing, unpacking) in itertools.chain(ours, others):
        print_row(name, size, f"{packing / unit:.2f}", f"{unpacking / unit:.2f}")
        points.append(Point(name, 8 * size / len(data), packing / unit, unpacking / unit))
    return points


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
    points = {path: file_table(path, run) for path in run.files}
    if run.plot:
        draw_sizes({path.name: found for path, found in points.items()}, run.plot)
    text = main_text(run.files)
    print()
    for name, _, *times in points[text]:
        if name in MOST_B:
            report(f"{name} on {text.name}, the slower way", max(times), "B", most=MOST_B[name])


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
