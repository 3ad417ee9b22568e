"""The paper's experiments in B, and empirical-bayes against Good-Turing and the LSA.

The accuracy does not depend on the machine. It takes the main text's words as one more law.
"""

import sys
from pathlib import Path

import numpy as np
from scipy import stats

import lsazip
from benchmarks.inputs import BIBLE, Run, main_text, read
from benchmarks.reporting import report
from benchmarks.timing import (
    LSAZIP,
    command_cost,
    cpu_seconds,
    unit_seconds,
)
from lsazip.paper.losses import ALPHABET, COLUMNS, DEEPEST, LOSSES
from lsazip.report.table import write_rows

TRIALS, SEED = 200, 2026  # the rule's constants were chosen on other samples


def speed(run: Run) -> None:
    text = main_text(run.files)
    unit = unit_seconds(read(text))
    predictors = [name for name in COLUMNS if name != "oracle"]
    simulation = lsazip.Simulation("zipf:1.5", 20_000, ALPHABET, trials=20)
    seconds = cpu_seconds(lambda: simulation.loss(predictors))
    report("Table 5's row for Zipf 1.5", seconds / unit, "B", most=3)
    ids = lsazip.tokenize(text).ids
    model = lsazip.predictor("empirical-bayes", max(100_000, int(ids.max()) + 1))
    seconds = cpu_seconds(lambda: lsazip.codelength(ids, model), runs=1)
    report(f"empirical-bayes over {text.name}", seconds / unit, "B")


def reproduce(run: Run) -> None:
    text = main_text(run.files)
    bible = ["--kjv", text] if text.name == BIBLE else []
    cost = command_cost(*LSAZIP, "reproduce", "all", *bible, "--out", run.folder)
    report("reproduce all", cost.seconds / unit_seconds(read(text)), "B", most=1000)
    report("reproduce all, peak memory", cost.megabytes, "MB", most=2000)


def held_out_laws(text: Path) -> dict[str, np.ndarray]:
    """Laws that played no part in the rule's design."""
    ranks = np.arange(ALPHABET)
    log_normal = stats.lognorm.ppf((ranks + 0.5) / ALPHABET, 2)
    return {
        "log-normal, sigma 2": log_normal / log_normal.sum(),
        "binomial, p 0.3": stats.binom.pmf(ranks, ALPHABET - 1, 0.3),
        text.name: np.bincount(lsazip.tokenize(text).ids),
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


def accuracy(run: Run) -> None:
    designed, held_out = excesses(list(LOSSES)), excesses(held_out_laws(main_text(run.files)))
    styles = dict.fromkeys(["ours", "error", "good-turing", "lsa", "behind"], ".5f")
    notes = [
        "Bits above the oracle. Behind is against the better rival, ratio against Good-Turing."
    ]
    write_rows(designed + held_out, "table", sys.stdout, notes, styles={**styles, "ratio": ".2f"})
    worst = max(line["behind"] for line in designed)
    report("furthest behind the better rival", worst, "bits", most=0.001)
    halved = sum(line["ratio"] <= 0.5 for line in designed if line["n"] == 20_000)
    report("targets with at most half of Good-Turing's excess", halved, "", least=7)
