"""Sizes and CPU times of lsazip on each file, in B and on one thread.

    python scripts/bench_compress.py FOLDER [--runs 3] [--peers] [--plot PATH] [--only hard]

--peers adds those of zpaq, PPMd, bzip3, xz and zstd that are installed, which is far slower.
The part `hard` times inputs that are made to be slow.
"""

import argparse
import bz2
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
from timing import cpu_seconds, main_text, new_parser, read, report, run_parts, unit_seconds

import lsazip

LEVELS = {"lsazip": {}, "lsazip --fast": {"fast": True}, "lsazip --best": {"best": True}}
MOST_B = {"lsazip": 3.0, "lsazip --best": 25.0, "lsazip --fast": 1.5}  # on the main text
MOST_SLOWDOWN = 5.0  # per byte, of any input against the main text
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
    blobs, restored = [], []
    packing = cpu_seconds(lambda: blobs.append(compress(data)), runs)
    unpacking = cpu_seconds(lambda: restored.append(decompress(blobs[0])), runs)
    if restored[0] != data:
        sys.exit(f"{name} did not return the original")
    return Result(name, len(blobs[0]), packing, unpacking)


def ours(level: str, data: bytes, runs: int) -> Result:
    compress = partial(lsazip.compress, **LEVELS[level], threads=1)
    return in_process(level, compress, partial(lsazip.decompress, threads=1), data, runs)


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


def file_table(path: Path, runs: int, with_peers: bool) -> list[Point]:
    """Print one file's table."""
    data = read(path)
    unit, points = unit_seconds(data, runs), []
    print(f"\n{path.name}: {len(data):,} bytes, B = {unit:.3f} s")
    print(f"{'':18}{'bytes':>12}{'compress B':>12}{'decompress B':>14}")
    results = (ours(level, data, runs) for level in LEVELS)
    others = peers(data) if with_peers else ()
    for name, size, packing, unpacking in itertools.chain(results, others):
        print(f"{name:18}{size:12,}{packing / unit:12.2f}{unpacking / unit:14.2f}", flush=True)
        points.append(Point(name, 8 * size / len(data), packing / unit, unpacking / unit))
    return points


def hard_inputs(text: bytes) -> dict[str, bytes]:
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


def each_file(options: argparse.Namespace) -> None:
    points = {path: file_table(path, options.runs, options.peers) for path in options.files}
    if options.plot:
        draw_sizes({path.name: found for path, found in points.items()}, options.plot)
    text = main_text(options.files)
    print()
    for name, _, *times in points[text]:
        if name in MOST_B:
            report(f"{name} on {text.name}, the slower way", max(times), "B", most=MOST_B[name])


def hard(options: argparse.Namespace) -> None:
    text = read(main_text(options.files))
    inputs = hard_inputs(text)
    print("Time per byte against the main text's, the slower way")
    for level in list(LEVELS)[:2]:
        usual = ours(level, text, options.runs)
        for name, data in inputs.items():
            result = ours(level, data, 1)
            ratio = max(
                result.compress_seconds / usual.compress_seconds,
                result.decompress_seconds / usual.decompress_seconds,
            )
            report(f"{level}, {name}", ratio * len(text) / len(data), "x", most=MOST_SLOWDOWN)


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--plot", type=Path, help="draw size against speed")
    run_parts(parser, {"files": each_file}, {"hard": hard})
