"""The benchmarks' clocks.

Their unit is B, the CPU time of bz2 at level 9 on the same file. Peak memory needs Linux.
"""

import bz2
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import lsazip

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


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class RoundTrip(NamedTuple):
    size: int
    compress: float  # in seconds of CPU time
    decompress: float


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


def round_trip(
    compress: Callable[[bytes], bytes], decompress: Callable[[bytes], bytes], data: bytes, runs: int
) -> RoundTrip:
    archives, copies = [], []
    packing = cpu_seconds(lambda: archives.append(compress(data)), runs)
    unpacking = cpu_seconds(lambda: copies.append(decompress(archives[0])), runs)
    if copies[0] != data:
        sys.exit("the data did not come back")
    return RoundTrip(len(archives[0]), packing, unpacking)


def our_round_trip(data: bytes, runs: int, **options: object) -> RoundTrip:
    """By `lsazip.compress` with these options, on one thread."""
    compress = partial(lsazip.compress, threads=1, **options)
    return round_trip(compress, partial(lsazip.decompress, threads=1), data, runs)


def wall_seconds(command: list[str], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command_cost(*command: object, folder: Path | None = None) -> Cost:
    """The CPU time and peak memory of a whole process."""
    return _cost([_SMALL_PARENT, *map(str, command)], folder)


def statement_cost(setup: str, statement: str, folder: Path | None = None) -> Cost:
    """The CPU time of `statement` in a fresh interpreter, and that process's peak memory."""
    return _cost([_TIMED_STATEMENT.format(setup=setup, statement=statement)], folder)


def _cost(program: list[str], folder: Path | None) -> Cost:
    output = subprocess.check_output([sys.executable, "-c", *program], cwd=folder)
    seconds, kibibytes = map(float, output.split())
    return Cost(seconds, kibibytes * 1024 / 1e6)
