"""The English priors beside `mix`, which has none, on files of English prose.

python scripts/bench_english.py FOLDER
"""

import argparse
import random
import statistics
from functools import partial

import brotli
from timing import CORPORA, cpu_seconds, main_text, new_parser, read, report, run_parts

import lsazip
from lsazip._core.mixing import kernels

BOOKS = ["kjv.txt", "warpeace.txt", "book1", "frankenstein.txt", "lcet10.txt", "alice29.txt"]
LEVELS = {"`-p mix`": {"predictor": "mix"}, "Default": {}, "`--best`": {"best": True}}
N_PIECES = 20  # of each size, from each file


def size_of(data: bytes, level: str) -> int:
    return len(lsazip.compress(data, **LEVELS[level]))


def seconds(data: bytes, level: str, runs: int) -> tuple[float, float]:
    compress = partial(lsazip.compress, data, threads=1, **LEVELS[level])
    decompress = partial(lsazip.decompress, compress(), threads=1)
    return cpu_seconds(compress, runs), cpu_seconds(decompress, runs)


def pieces(options: argparse.Namespace, size: int) -> list[bytes]:
    draw = random.Random(size)
    texts = (data for data in map(read, options.files) if len(data) > size)
    return [
        data[start : start + size]
        for data in texts
        for start in (draw.randrange(len(data) - size) for _ in range(N_PIECES))
    ]


def sizes(options: argparse.Namespace) -> None:
    print(f"| File | Plain | {' | '.join(LEVELS)} |")
    ratios = []
    for path in options.files:
        data = read(path)
        plain, usual, best = (size_of(data, level) for level in LEVELS)
        ratios.append((usual / plain, best / plain))
        print(f"| {path.name} | {len(data):,} | {plain:,} | {usual:,} | {best:,} |", flush=True)
    usual, best = map(statistics.geometric_mean, zip(*ratios, strict=True))
    report("Default against mix, geometric mean", usual, "x", most=0.91)
    report("--best against mix", best, "x", most=0.86)
    for size, most in ((4096, 0.62), (200, None)):
        texts = pieces(options, size)
        plain, usual, best = (statistics.mean(size_of(t, each) for t in texts) for each in LEVELS)
        peer = statistics.mean(len(brotli.compress(text)) for text in texts)
        print(f"| a piece | {size:,} | {plain:.0f} | {usual:.0f} | {best:.0f} | brotli {peer:.0f}")
        report(f"Pieces of {size} bytes against mix", usual / plain, "x", most=most)
    report("  against brotli -q 11", usual / peer, "x", most=1)


def times(options: argparse.Namespace) -> None:
    data = read(main_text(options.files))
    plain = seconds(data, "`-p mix`", 3)
    for kernel in kernels.KERNELS[1:]:
        kernels.use_kernel(kernel)
        for level, runs, most in (("Default", 3, 1.8), ("`--best`", 1, None)):
            slowdown = max(a / b for a, b in zip(seconds(data, level, runs), plain, strict=True))
            limit = None if kernel == "sse2" else most
            report(
                f"{level} under {kernel}, against mix, the slower way", slowdown, "x", most=limit
            )
    slowest = max(max(seconds(text, "Default", 5)) for text in pieces(options, 4096))
    report("4 KB in Python, the slowest piece", 1000 * slowest, "ms", most=1.5)


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.set_defaults(paths=[CORPORA / name for name in BOOKS])
    run_parts(parser, {"sizes": sizes, "times": times})
