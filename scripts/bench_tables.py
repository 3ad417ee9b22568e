"""Tables, JSON lines, dumps and logs at each level, beside the word model and the peers.

    python scripts/bench_tables.py FOLDER [--peers]

Times are in B, compressing / decompressing. The output is in Markdown.
"""

import lzma
import statistics
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from timing import CORPORA, cpu_seconds, new_parser, read, report, run_parts, unit_seconds

import lsazip

LEVELS = {
    "`-p mix`": {"predictor": "mix"},
    "`--fast`": {"fast": True},
    "default": {},
    "`--best`": {"best": True},
}


def zpaq_size(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "f").write_bytes(data)
        subprocess.run(["zpaq", "a", "z", "f", "-m5"], cwd=folder, check=True, capture_output=True)
        return Path(folder, "z.zpaq").stat().st_size


PEERS = {"xz -9": lambda data: len(lzma.compress(data, preset=9)), "zpaq -m5": zpaq_size}


def costs(data, unit, level):
    """Bytes, and the time each way."""
    compress, runs = partial(lsazip.compress, data, threads=1, **level), 1 if "best" in level else 3
    archives, copies = [], []
    packing = cpu_seconds(lambda: archives.append(compress()), runs)
    unpacking = cpu_seconds(lambda: copies.append(lsazip.decompress(archives[0], threads=1)), runs)
    assert copies[0] == data
    return len(archives[0]), packing / unit, unpacking / unit


def each_file(options):
    peers = PEERS if options.peers else {}
    heads = ["bytes", *peers, *LEVELS, *(f"time, {name}" for name in LEVELS)]
    print(f"| File | {' | '.join(heads)} |\n| --- |{' ---: |' * len(heads)}")
    groups = {"Tables": [], "Logs": []}
    for path in options.files:
        if path.name.startswith("INDEX") or not path.suffix:
            continue
        data = read(path)
        unit = unit_seconds(data, 3)
        results = [costs(data, unit, level) for level in LEVELS.values()]
        sizes = [len(data), *(peer(data) for peer in peers.values()), *(r[0] for r in results)]
        cells = [*map("{:,}".format, sizes), *(f"{r[1]:.1f} / {r[2]:.1f}" for r in results)]
        print(f"| {path.name} | {' | '.join(cells)} |", flush=True)
        groups["Logs" if path.suffix == ".log" else "Tables"].append(results)
    print()
    for name, group in groups.items():
        if group:
            summarise(name, group)


def summarise(name, group):
    ratios = [default[0] / mix[0] for mix, _, default, _ in group]
    gains = [best[0] / default[0] for _, _, default, best in group]
    most = 0.75 if name == "Logs" else 0.62
    report(f"{name}: size against mix, mean", statistics.geometric_mean(ratios), "", most=most)
    report("  at worst", max(ratios), "", most=1)
    report("  --best against the default, mean", statistics.geometric_mean(gains), "", most=0.95)
    if name == "Logs":
        slowest = max(default[way] / mix[way] for mix, _, default, _ in group for way in (1, 2))
        report("  time against mix, either way, at worst", slowest, "", most=1)
    else:
        slowest = max(max(default[1:]) for _, _, default, _ in group)
        report("  time, either way, at worst", slowest, "B", most=2)


if __name__ == "__main__":
    parser = new_parser(__doc__)
    parser.add_argument("--peers", action="store_true", help="also xz and zpaq")
    parser.set_defaults(paths=[CORPORA.parent / "records"])
    run_parts(parser, {"files": each_file})
