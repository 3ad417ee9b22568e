"""The other compressors, each on one thread. Those that are not installed are left out."""

import bz2
import resource
import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.timing import RoundTrip, cpu_seconds, round_trip

FILTERS = ["bzip3 -b 16", "xz -9e -T1", "zstd -19 -T1"]


def output_and_seconds(
    command: str, data: bytes = b"", folder: Path | None = None
) -> tuple[bytes, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command.split(), input=data, cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def by_filter(command: str, data: bytes) -> RoundTrip:
    """For a program that takes gzip's flags."""
    archive, packing = output_and_seconds(f"{command} -c", data)
    _, unpacking = output_and_seconds(f"{command.split()[0]} -d -c", archive)
    return RoundTrip(len(archive), packing, unpacking)


def by_zpaq(data: bytes, folder: Path) -> RoundTrip:
    archive = folder / "a.zpaq"
    archive.unlink(missing_ok=True)  # or zpaq adds to it
    (folder / "f").write_bytes(data)
    _, packing = output_and_seconds("zpaq add a.zpaq f -m5 -threads 1", folder=folder)
    _, unpacking = output_and_seconds("zpaq extract a.zpaq -to out -threads 1", folder=folder)
    shutil.rmtree(folder / "out")
    return RoundTrip(archive.stat().st_size, packing, unpacking)


def by_ppmd(data: bytes, order: int) -> RoundTrip:
    import pyppmd

    options = {"max_order": order, "mem_size": 256 << 20}
    compress = partial(pyppmd.compress, data, **options)
    decompress = partial(pyppmd.decompress, archive := compress(), **options)
    return RoundTrip(len(archive), cpu_seconds(compress, 1), cpu_seconds(decompress, 1))


def by_zstd(data: bytes, level: int, runs: int) -> RoundTrip:
    import zstandard

    compress = zstandard.ZstdCompressor(level, write_checksum=True).compress
    return round_trip(compress, zstandard.ZstdDecompressor().decompress, data, runs)


def peers(data: bytes, folder: Path) -> Iterator[tuple[str, RoundTrip]]:
    """Each runs once."""
    if shutil.which("zpaq"):
        yield "zpaq -m5", by_zpaq(data, folder)
    if find_spec("pyppmd"):
        for order in (6, 16):
            yield f"PPMd order {order}", by_ppmd(data, order)
    for command in FILTERS:
        if shutil.which(command.split()[0]):
            yield command, by_filter(command, data)
    yield "bzip2 -9", round_trip(bz2.compress, bz2.decompress, data, 1)
