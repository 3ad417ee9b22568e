"""Time the paper's experiments in B, and hold empirical-bayes against Good-Turing and the LSA.

Give "speed" or "accuracy" to run one half. The accuracy does not depend on the machine.
"""

import resource
import subprocess
import sys
import tempfile

import numpy as np
from scipy import stats
from timing import CORPORA, cpu_seconds, unit_seconds

import lsazip
from lsazip.paper.losses import ALPHABET, COLUMNS, DEEPEST, LOSSES
from lsazip.report.table import write_rows

BIBLE = CORPORA / "kjv.txt"
TRIALS, SEED = 200, 2026  # the rule's constants were chosen on other samples
MARGIN = 0.001


def verdict(label: str, value: float, target: float, unit: str) -> None:
    print(f"{label:52}{value:8.2f} {'<=' if value <= target else 'MISSES'} {target:g} {unit}")


def speed() -> None:
    unit = unit_seconds(BIBLE.read_bytes())
    predictors = [name for name in COLUMNS if name != "oracle"]
    cell = lsazip.Simulation("zipf:1.5", 20_000, ALPHABET, trials=20)
    seconds = cpu_seconds(lambda: cell.loss(predictors))
    verdict("Zipf 1.5, n = 20,000, 20 trials, all of Table 5", seconds / unit, 3, "B")

    ids = lsazip.tokenize(BIBLE, "kjv").ids
    model = lsazip.predictor("empirical-bayes", 100_000)
    seconds = cpu_seconds(lambda: lsazip.codelength(ids, model), runs=1)
    print(f"{'empirical-bayes over the Bible':52}{seconds / unit:8.2f} B")

    with tempfile.TemporaryDirectory() as folder:
        arguments = ["reproduce", "all", "--kjv", BIBLE, "--out", folder]
        subprocess.run([sys.executable, "-m", "lsazip", *arguments], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    verdict("reproduce all, the whole process", (usage.ru_utime + usage.ru_stime) / unit, 1000, "B")
    verdict("its peak memory", usage.ru_maxrss * 1024 / 1e9, 2, "GB")


def held_out_laws() -> dict[str, np.ndarray]:
    """Laws that played no part in the rule's design."""
    ranks = np.arange(ALPHABET)
    log_normal = stats.lognorm.ppf((ranks + 0.5) / ALPHABET, 2)
    return {
        "log-normal, sigma 2": log_normal / log_normal.sum(),
        "binomial, p 0.3": stats.binom.pmf(ranks, ALPHABET - 1, 0.3),
        "Madame Bovary's words": np.bincount(lsazip.tokenize(CORPORA / "fr_bovary.txt").ids),
    }


def excesses(targets: object) -> list[dict]:
    """For each target and size, every rule's loss above the oracle."""
    names = {
        "empirical-bayes": "ours",
        "good-turing": "good-turing",
        f"lsa:max-depth={DEEPEST}": "lsa",
    }
    simulation = lsazip.Simulation(targets, [1_000, 20_000], trials=TRIALS, seed=SEED)
    table: dict[tuple[str, int], dict] = {}
    for row in simulation.loss(names):
        line = table.setdefault((row["target"], row["tokens"]), {"target": row["target"]})
        line["n"] = row["tokens"]
        if name := names.get(row["predictor"]):
            line[name] = row["above_oracle"]
            line.setdefault("error", row["above_oracle_error"])
    for line in table.values():
        line["behind"] = line["ours"] - min(line["good-turing"], line["lsa"])
        line["ratio"] = line["ours"] / line["good-turing"]
    return list(table.values())


def accuracy() -> None:
    designed, held_out = excesses(list(LOSSES)), excesses(held_out_laws())
    styles = dict.fromkeys(["ours", "error", "good-turing", "lsa", "behind"], ".5f")
    notes = [
        "Bits above the oracle. Behind is against the better rival, ratio against Good-Turing."
    ]
    write_rows(designed + held_out, "table", sys.stdout, notes, styles={**styles, "ratio": ".2f"})
    worst = max(line["behind"] for line in designed)
    verdict("furthest behind the better rival", worst * 1000, MARGIN * 1000, "millibits")
    halved = sum(line["ratio"] <= 0.5 for line in designed if line["n"] == 20_000)
    label = "targets with at most half of Good-Turing's excess"
    print(f"{label:52}{halved:8} {'>=' if halved >= 7 else 'MISSES'} 7")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["speed", "accuracy"]:
        {"speed": speed, "accuracy": accuracy}[name]()
