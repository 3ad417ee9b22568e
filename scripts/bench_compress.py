"""Sizes and CPU times of lsazip beside zpaq, bzip3, xz, zstd, bzip2 and PPMd.

    python scripts/bench_compress.py [FILE...] [--runs 5] [--no-peers] [--plot PATH]

Times are in B, the CPU time of bz2 at level 9 on the same file, on one thread. It exits with 1
if lsazip misses a target on the usual files. A peer that is not installed is skipped.
"""

import argparse
import bz2
import gzip
import itertools
import random
import resource
import shutil
import string
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from size_plot import Point, draw_sizes
from timing import CORPORA, GCIDE, cpu_seconds, unit_seconds

import lsazip

MOST_B = {"mix": 3.0, "mix:effort=fast": 1.5}
MOST_SLOWDOWN = 5.0  # per byte, of any input against the Bible
MOST_SMALL_SECONDS = 0.001
FILTERS = ["bzip3 -b 16", "xz -9e -T1", "zstd -19 -T1"]


class Result(NamedTuple):
    name: str
    size: int
    compress_seconds: float
    decompress_seconds: float


def in_process(
    name: str,
    compress: Callable[[bytes], bytes],
    decompress: Callable[[bytes], bytes],
    data: bytes,
    runs: int,
) -> Result:
    blob = compress(data)
    if decompress(blob) != data:
        sys.exit(f"{name} did not return the original")
    times = cpu_seconds(lambda: compress(data), runs), cpu_seconds(lambda: decompress(blob), runs)
    return Result(name, len(blob), *times)


def ours(predictor: str, data: bytes, runs: int) -> Result:
    compress = partial(lsazip.compress, predictor=predictor, threads=1)
    return in_process(predictor, compress, partial(lsazip.decompress, threads=1), data, runs)


def run(command: str, data: bytes = b"", folder: str | None = None) -> tuple[bytes, float]:
    """A program's output and CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command.split(), input=data, cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peers(data: bytes) -> Iterator[Result]:
    """Each runs once."""
    if shutil.which("zpaq"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "f").write_bytes(data)
            _, packing = run("zpaq add a.zpaq f -m5 -threads 1", folder=folder)
            _, unpacking = run("zpaq extract a.zpaq -to out -threads 1", folder=folder)
            yield Result("zpaq -m5", Path(folder, "a.zpaq").stat().st_size, packing, unpacking)
    if find_spec("pyppmd"):
        import pyppmd

        for order in (6, 16):
            options = {"max_order": order, "mem_size": 256 << 20}
            compress = partial(pyppmd.compress, **options)
            blob = compress(data)
            seconds = cpu_seconds(partial(compress, data), 1)
            unpacking = cpu_seconds(partial(pyppmd.decompress, blob, **options), 1)
            yield Result(f"PPMd order {order}", len(blob), seconds, unpacking)
    for command in FILTERS:
        program = command.split()[0]
        if shutil.which(program):
            blob, packing = run(f"{command} -c", data)
            yield Result(command, len(blob), packing, run(f"{program} -d -c", blob)[1])
    yield in_process("bzip2 -9", bz2.compress, bz2.decompress, data, 1)


def compare(path: Path, runs: int, with_peers: bool) -> list[Point]:
    """Print one file's table."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".dz" else path.read_bytes()
    unit, points = unit_seconds(data, runs), []
    print(f"\n{path.name}: {len(data):,} bytes, B = {unit:.3f} s")
    print(f"{'':18}{'bytes':>12}{'compress B':>12}{'decompress B':>14}")
    results = (ours(predictor, data, runs) for predictor in MOST_B)
    others = peers(data) if with_peers else ()
    for name, size, packing, unpacking in itertools.chain(results, others):
        print(f"{name:18}{size:12,}{packing / unit:12.2f}{unpacking / unit:14.2f}", flush=True)
        points.append(Point(name, 8 * size / len(data), packing / unit, unpacking / unit))
    return points


def hard_inputs(size: int) -> dict[str, bytes]:
    generator = random.Random(0)
    letters = string.ascii_lowercase.encode()
    words = itertools.islice(itertools.product(letters, repeat=5), size // 6)
    return {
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


def check_hard_inputs(bible: bytes, runs: int) -> list[str]:
    missed = []
    inputs = hard_inputs(len(bible))
    for predictor in MOST_B:
        usual = ours(predictor, bible, runs)
        print(f"\n{predictor}: time per byte against the Bible's (compress, decompress)")
        for name, data in inputs.items():
            result = ours(predictor, data, 1)
            scale = len(bible) / len(data)
            packing = scale * result.compress_seconds / usual.compress_seconds
            unpacking = scale * result.decompress_seconds / usual.decompress_seconds
            print(f"{name:22}{packing:8.2f}{unpacking:8.2f}", flush=True)
            if max(packing, unpacking) > MOST_SLOWDOWN:
                missed.append(f"{predictor} on {name}: over {MOST_SLOWDOWN} times the Bible")
    return missed


def check_small_input(data: bytes) -> list[str]:
    seconds = cpu_seconds(lambda: lsazip.compress(data), 101)
    print(f"\nlsazip.compress on {len(data):,} bytes: {seconds * 1000:.2f} ms")
    return ["a small input: over 1 ms"] * (seconds > MOST_SMALL_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--plot", type=Path, help="draw size against speed")
    options = parser.parse_args()
    usual = [CORPORA / "kjv.txt", CORPORA / "warpeace.txt", *[GCIDE] * GCIDE.exists()]
    paths = options.files or usual
    points = {path: compare(path, options.runs, not options.no_peers) for path in paths}
    missed = [
        f"{point.name} on {path.name}: over {MOST_B[point.name]} B"
        for path in usual
        for point in points.get(path, [])
        if point.name in MOST_B and max(point.compress, point.decompress) > MOST_B[point.name]
    ]
    if options.plot:
        draw_sizes({path.name: found for path, found in points.items()}, options.plot)
    if not options.files:
        missed += check_hard_inputs(usual[0].read_bytes(), options.runs)
        missed += check_small_input((CORPORA / "xargs.1").read_bytes())
    if missed:
        sys.exit("\nmissed: " + "\nmissed: ".join(missed))


if __name__ == "__main__":
    main()
