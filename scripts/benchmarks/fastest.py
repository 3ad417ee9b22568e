"""--fastest beside zstd and xz, in memory and through the command, pipes and file objects."""

import base64
import gzip
import lzma
import random
import shlex
import statistics
import string
import struct
import sys
from collections import deque
from pathlib import Path
from statistics import geometric_mean

import zstandard

import lsazip
from benchmarks.inputs import Run, long_text, read
from benchmarks.peers import by_zstd
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import (
    LSAZIP,
    command_cost,
    cpu_seconds,
    our_round_trip,
    round_trip,
    wall_seconds,
)
from lsazip._core.runtime import simd
from lsazip.codecs.codec import BLOCK_SIZE

LARGE = 1_000_000  # bytes, from which on the targets for text hold
BOOKS = {"kjv.txt", "warpeace.txt", "austen.txt", "web-bible.txt"}
RECORDS = {".csv", ".tsv", ".log", ".bed"}
FRAMING = 32  # bytes


def ours(data: bytes, runs: int):
    return our_round_trip(data, runs, fastest=True)


def targets(run: Run) -> None:
    """The means are over the files of 1 MB or more."""
    titles = ["of xz -6", "of zstd -9", "MB/s in", "of zstd -3", "MB/s out", "of xz"]
    print_head("File", "bytes", *titles)
    rows = {}
    for path in run.files:
        data, name = read(path), path.name.removesuffix(".xz")
        packed = lzma.compress(data)
        xz = round_trip(lambda _, packed=packed: packed, lzma.decompress, data, min(run.runs, 3))
        zstd, own = by_zstd(data, 3, run.runs), ours(data, run.runs)
        row = [own.size / xz.size, own.size / len(zstandard.compress(data, 9))]
        row += [len(data) / own.compress / 1e6, zstd.compress / own.compress]
        row += [len(data) / own.decompress / 1e6, xz.decompress / own.decompress]
        print_row(name, own.size, *map(format, row, [".3f", ".2f", ".0f", ".2f", ".0f", ".1f"]))
        if len(data) >= LARGE:
            rows[name] = row
    if not rows:
        return
    of_xz, of_zstd, packing, against_zstd, unpacking, against_xz = zip(*rows.values(), strict=True)
    print()
    report("size against xz -6, mean", geometric_mean(of_xz), most=0.95)
    if books := [row[0] for name, row in rows.items() if name in BOOKS]:
        report("  English books, at worst", max(books), most=0.85)
    if records := [row[0] for name, row in rows.items() if Path(name).suffix in RECORDS]:
        report("  tables and logs, at worst", max(records), most=0.85)
    report("size against zstd -9, at worst", max(of_zstd), most=1)
    note = f"{geometric_mean(packing):.0f} MB/s"
    report("compressing against zstd -3", geometric_mean(against_zstd), "x", least=0.5, note=note)
    report("  the slowest file", min(packing), "MB/s", least=60)
    note = f"{geometric_mean(unpacking):.0f} MB/s"
    report("decompressing against xz", geometric_mean(against_xz), "x", least=4, note=note)
    report("  the slowest file", min(unpacking), "MB/s", least=300)


def other_data(run: Run) -> None:
    draw, text = random.Random(0), long_text(run.files, 2 * LARGE)
    binaries = {
        "a program": Path(sys.executable).resolve().read_bytes()[: 4 * LARGE],
        "a library": Path(zstandard.backend_c.__file__).read_bytes()[: 4 * LARGE],
        "floats": b"".join(struct.pack("<f", draw.gauss(0, 1)) for _ in range(300_000)),
        "structs": b"".join(
            struct.pack("<IHH", 3 * n, draw.randrange(300), 7) for n in range(10**5)
        ),
        "UTF-16": text.decode().encode("utf-16"),
    }
    small = [read(path)[:size] for path in run.files for size in (100, 3000, 20_000, 40_000, 10**5)]
    for name, data in binaries.items():
        report(f"{name} against gzip -6", _against_gzip(data), most=1.05)
    report("small files against gzip -6, at worst", max(map(_against_gzip, small)), most=1.05)
    noise = draw.randbytes(40 * LARGE)
    trip = ours(noise, run.runs)
    report("noise, size", trip.size / len(noise), most=1.0001)
    report("  the slower way", len(noise) / max(trip[1:]) / 1e6, "MB/s", least=500)
    _worst_memory(run)


def _worst_memory(run: Run) -> None:
    """The kinds of block that take the most, by the command on one thread."""
    draw = random.Random(0)

    def letters(alphabet: bytes, marks: dict[int, bytes] | None = None) -> bytes:
        """A full block. Each of `marks` comes once in so many bytes."""
        block = bytearray(draw.randbytes(BLOCK_SIZE).translate((alphabet * 256)[:256]))
        for period, mark in (marks or {}).items():
            block[period - 1 :: period] = mark * (BLOCK_SIZE // period)
        return bytes(block)

    binary, small = letters(bytes(range(235))), string.ascii_lowercase.encode()
    kinds = {
        "nearly noise": binary,
        "its base64": base64.b64encode(binary)[:BLOCK_SIZE],
        "distinct cells": letters(small + b"0123456789", {10: b",", 80: b"\n"}),
        "distinct words": letters(small, {8: b" "}),
        "64 letters": letters(bytes(range(48, 112))),
        "two letters": letters(b"ab"),
        "random UTF-16": letters(bytes(range(32, 127)), {2: b"\0"}),
    }
    files = {name: 2 * block for name, block in kinds.items()}
    files["all of those"] = b"".join([*kinds.values(), binary])
    plain, archive = run.folder / "worst", run.folder / "worst.lsz"
    for name, data in files.items():
        plain.write_bytes(data)
        packing = command_cost(*LSAZIP, "compress", "--fastest", "-qfT1", plain, "-o", archive)
        unpacking = command_cost(*LSAZIP, "decompress", "-qcT1", archive)
        report(f"memory, {name}", max(packing.megabytes, unpacking.megabytes), "MB", most=150)


def _against_gzip(data: bytes) -> float:
    return (len(lsazip.compress(data, fastest=True)) - FRAMING) / len(gzip.compress(data, 6))


def _long_file(run: Run) -> tuple[bytes, Path, Path]:
    data = long_text(run.files, (run.megabytes or 600) * 10**6)
    plain, archive = run.folder / "long", run.folder / "long.lsz"
    plain.write_bytes(data)
    archive.write_bytes(lsazip.compress(data, fastest=True))
    return data, plain, archive


def interfaces(run: Run) -> None:
    """CPU times on one thread. Those of the command include its start."""
    data, plain, archive = _long_file(run)

    def command(*words: object, piped: Path | None = None):
        line = shlex.join([*LSAZIP, *map(str, words), "-qcT1"])
        line = f"cat {shlex.quote(str(piped))} | {line} | cat" if piped else line
        costs = [command_cost("sh", "-c", line) for _ in range(run.runs)]
        return statistics.median(cost.seconds for cost in costs), costs[0].megabytes

    def write() -> None:
        with lsazip.open(run.folder / "out.lsz", "wb", fastest=True, threads=1) as file:
            for start in range(0, len(data), 1 << 16):
                file.write(data[start : start + (1 << 16)])

    def consume(mode: str, pieces=iter) -> float:
        def job() -> None:
            with lsazip.open(archive, mode, threads=1) as file:
                deque(pieces(file), 0)

        return cpu_seconds(job, run.runs)

    (packing, packing_memory), (unpacking, unpacking_memory) = (
        command("compress", "--fastest", plain),
        command("decompress", archive),
    )
    ways_in = {
        "the command": packing,
        "a pipe": command("compress", "--fastest", piped=plain)[0],
        "lsazip.open": cpu_seconds(write, run.runs),
    }
    ways_out = {
        "the command": unpacking,
        "a pipe": command("decompress", piped=archive)[0],
        "lsazip.open": consume("rb", lambda file: iter(lambda: file.read(1 << 16), b"")),
        "lines of bytes": consume("rb"),
    }
    for way, times, least in [("in", ways_in, 130), ("out", ways_out, 500)]:
        for name, seconds in times.items():
            report(f"{way}, by {name}", len(data) / seconds / 1e6, "MB/s", least=least)
    report("out, by lines of text", len(data) / consume("rt") / 1e6, "MB/s")
    report("memory, compressing", packing_memory, "MB", most=150)
    report("memory, decompressing", unpacking_memory, "MB", most=150)


def threads(run: Run) -> None:
    """The start of Python is taken off, since no thread can share it."""
    _, plain, archive = _long_file(run)
    start = wall_seconds([*LSAZIP, "compress", "--fastest", "-qc", "/dev/null"], 5)
    for words in (["compress", "--fastest", str(plain)], ["decompress", str(archive)]):
        alone = shlex.join([*LSAZIP, *words, "-qcT1"])
        lines = [alone, shlex.join([*LSAZIP, *words, "-qcT2"]), f"{alone} & {alone}; wait"]
        turns = [[wall_seconds(["sh", "-c", line], 1) for line in lines] for _ in range(run.runs)]
        one, two, both = (statistics.median(times) - start for times in zip(*turns, strict=True))
        note = f"two processes gain {2 * one / both:.2f}"
        least = min(1.8, round(2 * one / both, 2))
        report(f"{words[0]} on two threads", one / two, "x", least=least, note=note)


def kernels(run: Run) -> None:
    """Only the encoder has kernels, and it uses no AVX-512."""
    texts = [read(path) for path in run.files]
    for kernel in simd.KERNELS:
        simd.use_kernel(kernel)
        speeds = (len(data) / ours(data, run.runs).compress / 1e6 for data in texts)
        report(f"compressing with {kernel}", geometric_mean(speeds), "MB/s")
