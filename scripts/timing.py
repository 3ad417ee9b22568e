"""The unit of the benchmarks: B, the CPU time of bz2 at level 9 on the same file."""

import bz2
import statistics
import time
from collections.abc import Callable
from pathlib import Path

CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"
GCIDE = Path("/usr/share/dictd/gcide.dict.dz")  # Debian's dict-gcide, in gzip format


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
