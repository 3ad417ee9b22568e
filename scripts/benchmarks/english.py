"""The English priors beside `mix`, which has none, on files of English prose."""

import random
import statistics

import brotli

import lsazip
from benchmarks.inputs import Run, main_text, read
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import (
    our_round_trip,
)
from lsazip._core.runtime import simd as dispatch

LEVELS = {"`-p mix`": {"predictor": "mix"}, "Default": {}, "`--best`": {"best": True}}
N_PIECES = 20  # of each size, from each file


def size_of(data: bytes, level: str) -> int:
    return len(lsazip.compress(data, **LEVELS[level]))


def seconds(data: bytes, level: str, runs: int) -> tuple[float, float]:
    return our_round_trip(data, runs, **LEVELS[level])[1:]


def pieces(run: Run, size: int) -> list[bytes]:
    draw = random.Random(size)
    texts = (data for data in map(read, run.files) if len(data) > size)
    return [
        data[start : start + size]
        for data in texts
        for start in (draw.randrange(len(data) - size) for _ in range(N_PIECES))
    ]


def sizes(run: Run) -> None:
    print_head("File", "Plain", *LEVELS)
    ratios = []
    for path in run.files:
        data = read(path)
        plain, usual, best = (size_of(data, level) for level in LEVELS)
        ratios.append((usual / plain, best / plain))
        print_row(path.name, len(data), plain, usual, best)
    usual, best = map(statistics.geometric_mean, zip(*ratios, strict=True))
    report("Default against mix, geometric mean", usual, "x", most=0.91)
    report("--best against mix", best, "x", most=0.86)
    for size, most in ((4096, 0.62), (200, None)):
        texts = pieces(run, size)
        plain, usual, best = (statistics.mean(size_of(t, each) for t in texts) for each in LEVELS)
        peer = statistics.mean(len(brotli.compress(text)) for text in texts)
        print_row(f"a piece (brotli {peer:.0f})", size, *map(round, (plain, usual, best)))
        report(f"Pieces of {size} bytes against mix", usual / plain, "x", most=most)
    report("  against brotli -q 11", usual / peer, "x", most=1)


def kernels(run: Run) -> None:
    data = read(main_text(run.files))
    plain = seconds(data, "`-p mix`", 3)
    for kernel in dispatch.KERNELS[1:]:
        dispatch.use_kernel(kernel)
        for level, runs, most in (("Default", 3, 1.8), ("`--best`", 1, None)):
            slowdown = max(a / b for a, b in zip(seconds(data, level, runs), plain, strict=True))
            limit = None if kernel == "sse2" else most
            report(
                f"{level} under {kernel}, against mix, the slower way", slowdown, "x", most=limit
            )
    slowest = max(max(seconds(text, "Default", 5)) for text in pieces(run, 4096))
    report("4 KB in Python, the slowest piece", 1000 * slowest, "ms", most=1.5)
