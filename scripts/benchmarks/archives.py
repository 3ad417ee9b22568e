"""Flushed logs, the price of small blocks, long repeats, and file objects."""

import io
import lzma
import os
import random
import statistics
import subprocess
import time
import zlib
from collections.abc import Callable

import lsazip
from benchmarks.inputs import Run, long_text, main_text, read
from benchmarks.reporting import report
from benchmarks.timing import (
    cpu_seconds,
    statement_cost,
)

ON_A_FILE = {
    "write": "with opened('w') as f: [f.write(piece) for _ in range(n)]",
    "read": "f = opened('r'); sum(map(len, iter(lambda: f.read(2**20), b'')))",
    "seek to the end and read": "f = opened('r'); f.seek(-100, 2); f.read()",
    "append": "with opened('a') as f: f.write(b'more')",
    "write, flushing": "with opened('w') as f: [(f.write(piece), f.flush()) for _ in range(n)]",
}


def timed(job: Callable[[], bytes]) -> tuple[bytes, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def flushes(run: Run) -> None:
    path, ratios, times = run.folder / "log", [], []

    def write(lines: list[bytes]) -> None:
        with lsazip.open(path, "w") as file:
            for line in lines:
                file.write(line)
                file.flush()

    for log in run.files:
        if log.suffix in (".log", ".csv", ".jsonl"):
            lines, gzip = read(log).splitlines(keepends=True), zlib.compressobj(9, wbits=31)
            theirs = sum(len(gzip.compress(x) + gzip.flush(zlib.Z_SYNC_FLUSH)) for x in lines)
            write(lines)
            ratios.append(path.stat().st_size / theirs)
            times.append(1e6 * cpu_seconds(lambda x=lines[:2000]: write(x), 3) / len(lines[:2000]))
            note = f"{times[-1]:.0f} µs a line"
            report(f"{log.name}, over gzip", ratios[-1], "x", most=1, note=note)
    report(
        "flushed at every line, geometric mean", statistics.geometric_mean(ratios), "x", most=0.8
    )
    report("the slowest file, a line", max(times), "µs", most=100)


def blocks(run: Run) -> None:
    text, whole = read(main_text(run.files)), 0
    for kibibytes in (10_240, 1024, 256, 64):
        archive = lsazip.compress(text, block_size=1024 * kibibytes)
        whole = whole or len(archive)

        def read_part(archive: bytes = archive) -> None:
            file = lsazip.open(io.BytesIO(archive))
            file.seek(len(text) // 2)
            file.read(100)

        report(f"blocks of {kibibytes} KiB, size", len(archive) / whole, "x")
        report("  reading 100 bytes", 1000 * cpu_seconds(read_part, 3), "ms")


def long(run: Run) -> None:
    text, rng = long_text(run.files, 20_000_000), random.Random(0)
    edited = b"".join(
        text[at : at + 19_990] + bytes(rng.choices(text[:9999], k=rng.randrange(20)))
        for at in range(0, len(text), 20_000)
    )
    plain, plain_time = timed(lambda: lsazip.compress(text, threads=1))
    one, one_time = timed(lambda: lsazip.compress(text, long=True, threads=1))
    two, two_time = timed(lambda: lsazip.compress(text + edited, long=True, threads=1))
    report("20 MB without repeats, size", len(one) / len(plain), "x", most=1.001)
    report("20 MB without repeats, time", one_time / plain_time, "x", most=1.1)
    report("with an edited copy, size", len(two) / len(plain), "x", most=1.02)
    report("with an edited copy, time", two_time / plain_time, "x", most=1.2)


def versions(run: Run) -> None:
    data = read(main_text(run.files))
    ours = len(lsazip.compress(data, long=True))
    print(f"a tar of {len(data):,} bytes takes {ours:,}")
    report("over xz -9", ours / len(lzma.compress(data, preset=9)), "x", most=0.85)
    bzip3 = subprocess.check_output(["bzip3", "-b", "64"], input=data)
    report("over bzip3 in one block", ours / len(bzip3), "x", most=0.85)


def file_objects(run: Run) -> None:
    """The large file is noise, which is stored, so that what is left is the container's own."""
    (run.folder / "text").write_bytes(read(main_text(run.files))[:4000])
    (run.folder / "noise").write_bytes(os.urandom(12_500_000))  # more than a block
    for size, name, count in (("4 KB", "text", 1), ("200 MB", "noise", 16), ("1 GB", "noise", 80)):
        setup = f"piece, n = open({name!r}, 'rb').read(), {count}\n"
        setup += "opened = lambda mode: lsazip.open('x', mode, threads=1)"
        for what, statement in ON_A_FILE.items():
            seconds, peak = statement_cost(setup, statement, run.folder)
            report(f"{size}, {what}", seconds, "s", note=f"{peak:.0f} MB")
