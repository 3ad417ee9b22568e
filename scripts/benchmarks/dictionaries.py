"""Dictionaries beside zstd -19 with its own, on the lines of each file.

Both train on the first four fifths of a file's first 8,000 lines, and code the rest one by one.
zstd gets 110 KB of dictionary, and writes neither its id nor a checksum.
"""

import statistics

import zstandard

import lsazip
from benchmarks.inputs import Run, long_text, read
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import (
    cpu_seconds,
    statement_cost,
    unit_seconds,
)


def sizes(run: Run) -> None:
    ratios, slowest = [], 0.0
    print_head("Records", "Plain", "lsazip", "zstd", "Ratio", "lsazip, µs", "zstd, µs")
    for path in run.files:
        lines = read(path).splitlines()[:8000]
        if len(lines) < 500:
            continue
        samples, records = lines[: len(lines) * 4 // 5], lines[len(lines) * 4 // 5 :]
        ours = lsazip.Dictionary.train(samples)
        theirs = zstandard.train_dictionary(110 << 10, samples)
        zstd = zstandard.ZstdCompressor(19, theirs, write_dict_id=False)
        mine = costs(records, ours.compress, ours.decompress)
        peer = costs(records, zstd.compress, zstandard.ZstdDecompressor(theirs).decompress)
        ratios.append(mine[0] / peer[0])
        unit = unit_seconds(b"\n".join(records)) / len(records) * 1e6
        slowest = max(slowest, max(mine[1:]) / unit)
        sizes = (f"{size:.1f}" for size in (statistics.mean(map(len, records)), mine[0], peer[0]))
        times = (f"{packing:.1f} / {unpacking:.1f}" for _, packing, unpacking in (mine, peer))
        print_row(path.name, *sizes, f"{ratios[-1]:.2f}", *times)
    report("Size against zstd, geometric mean", statistics.geometric_mean(ratios), "", most=0.55)
    report("  at worst", max(ratios), "", most=0.7)
    report("One call for each record, either way, at worst", slowest, "B", most=8)


def costs(records, compress, decompress):
    """Bytes, and microseconds each way, for one record."""
    blobs = list(map(compress, records))
    assert list(map(decompress, blobs)) == records
    packing = cpu_seconds(lambda: list(map(compress, records)), 3)
    unpacking = cpu_seconds(lambda: list(map(decompress, blobs)), 3)
    return [x / len(records) for x in (sum(map(len, blobs)), 1e6 * packing, 1e6 * unpacking)]


def training(run: Run) -> None:
    data = long_text(run.files, 10**7)
    (run.folder / "samples").write_bytes(data)
    setup = "lines = open('samples', 'rb').read().splitlines()"
    train = statement_cost(setup, "lsazip.Dictionary.train(lines).save('d')", run.folder)
    load = statement_cost("", "lsazip.Dictionary.load('d').compress(b'')", run.folder)
    report("Training on 10 MB", train.seconds / unit_seconds(data, 1), "B", most=15)
    report("  peak memory", train.megabytes, "MB", most=500)
    report("Loading, and a first record", 1000 * load.seconds, "ms", most=5)
