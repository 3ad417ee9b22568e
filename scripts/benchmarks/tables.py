"""Tables, JSON lines, dumps and logs at each level. Times are in B, each way."""

import statistics

from benchmarks.inputs import Run, read
from benchmarks.peers import by_filter, by_zpaq
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import (
    our_round_trip,
    unit_seconds,
)

LEVELS = {
    "`-p mix`": {"predictor": "mix"},
    "`--fast`": {"fast": True},
    "default": {},
    "`--best`": {"best": True},
}


def sizes(run: Run) -> None:
    peers = ["xz -9", "zpaq -m5"] if run.peers else []
    print_head("File", "bytes", *peers, *LEVELS, *(f"time, {name}" for name in LEVELS))
    groups = {"Tables": [], "Logs": []}
    for path in run.files:
        if not path.suffix:
            continue
        data, results = read(path), []
        unit = unit_seconds(data, run.runs)
        for level in LEVELS.values():
            size, *seconds = our_round_trip(data, 1 if "best" in level else run.runs, **level)
            results.append((size, *(each / unit for each in seconds)))
        theirs = [by_filter("xz -9 -T1", data), by_zpaq(data, run.folder)] if run.peers else []
        times = (f"{packing:.1f} / {unpacking:.1f}" for _, packing, unpacking in results)
        print_row(path.name, len(data), *(size for size, *_ in theirs + results), *times)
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
