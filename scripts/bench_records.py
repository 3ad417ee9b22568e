"""Dictionaries beside zstd -19 with its own, on the lines of each file.

Both train on the first four fifths of a file's first 8,000 lines, and code the rest one by one.
zstd gets 110 KB of dictionary, and writes neither its id nor a checksum.
"""

import statistics
import tempfile
from pathlib import Path

import zstandard
from timing import (
    CORPORA,
    cpu_seconds,
    long_text,
    new_parser,
    read,
    report,
    run_parts,
    statement_cost,
    unit_seconds,
)

import lsazip

FILES = [CORPORA.parent / "records", CORPORA / "gsm8k_test.jsonl", CORPORA / "oui.csv"]


def each_file(options):
    ratios, slowest = [], 0.0
    print("| Records | Plain | lsazip | zstd | Ratio | lsazip, µs each way | zstd, µs each way |")
    for path in options.files:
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
        print(
            f"| {path.name} | {statistics.mean(map(len, records)):.0f} | {mine[0]:.1f} |"
            f" {peer[0]:.1f} | {ratios[-1]:.2f} | {mine[1]:.0f} / {mine[2]:.0f} |"
            f" {peer[1]:.0f} / {peer[2]:.1f} |"
        )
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


def training(options):
    data = long_text(options.files, 10**7)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "samples").write_bytes(data)
        setup = "lines = open('samples', 'rb').read().splitlines()"
        train = statement_cost(setup, "lsazip.Dictionary.train(lines).save('d')", folder)
        load = statement_cost("", "lsazip.Dictionary.load('d').compress(b'')", folder)
    report("Training on 10 MB", train.seconds / unit_seconds(data, 1), "B", most=15)
    report("  peak memory", train.megabytes, "MB", most=500)
    report("Loading, and a first record", 1000 * load.seconds, "ms", most=5)


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.set_defaults(paths=FILES)
    run_parts(parser, {"files": each_file, "training": training})
