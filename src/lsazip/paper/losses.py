"""The competitive benchmark: next-symbol loss on eleven targets, and the depths they call for."""

from __future__ import annotations

from itertools import zip_longest

from lsazip.paper.agreement import error_scale, sampled
from lsazip.paper.items import Item, Reproduction, only
from lsazip.rows import Row

TRIALS = 20
ALPHABET = 10_000
SIZES = (1_000, 2_000, 3_000, 5_000, 7_000, 10_000, 14_000, 20_000)
DEEPEST = 80
# The paper's columns, then ours.
COLUMNS = (
    "laplace kt braess-sauer ristad good-turing oracle lsa:depth=5 lsa:depth=22 "
    f"lsa:max-depth={DEEPEST} empirical-bayes"
).split()
LOSSES = {
    "uniform": "0.174 0.285 0.262 0.098 0.005 0.000 0.387 0.544 0.174",
    "step": "0.180 0.258 0.252 0.152 0.129 0.122 0.344 0.484 0.180",
    "zipf:1": "0.246 0.179 0.219 0.288 0.129 0.120 0.183 0.295 0.154",
    "zipf:1.5": "0.479 0.257 0.268 0.170 0.066 0.061 0.066 0.076 0.066",
    "zipf:2": "0.564 0.310 0.311 0.053 0.027 0.024 0.033 0.026 0.026",
    "zipf:3": "0.582 0.321 0.321 0.0101 0.0059 0.0051 0.0112 0.0060 0.0057",
    "zipf:4": "0.584 0.322 0.322 0.0033 0.0022 0.0017 0.0060 0.0023 0.0020",
    "zipf:5": "0.584 0.322 0.322 0.0020 0.0013 0.0010 0.0043 0.0014 0.0012",
    "geometric:0.998": "0.467 0.292 0.292 0.170 0.167 0.147 0.177 0.152 0.156",
    "dirichlet:1": "0.221 0.244 0.247 0.221 0.230 0.220 0.301 0.407 0.221",
    "dirichlet:0.5": "0.272 0.244 0.249 0.250 0.254 0.243 0.267 0.337 0.246",
}
DEEP = f"41 to {DEEPEST}"
# The mean posterior of some depths, at n = 1,000 and at n = 20,000.
POSTERIORS: dict[str, tuple[dict[int | str, str], ...]] = {
    "uniform": ({1: "1.00"}, {1: "1.00"}),
    "step": ({1: "1.00"}, {1: "1.00"}),
    "dirichlet:1": ({1: "1.00"}, {1: "1.00"}),
    "zipf:1": ({5: "0.71", 6: "0.29"}, {3: "1.00"}),
    "zipf:1.5": ({13: "0.13", 14: "0.19", 15: "0.20", 16: "0.16"}, {9: "0.63", 10: "0.36"}),
    "zipf:2": (dict.fromkeys([30, 31, 32], "0.06"), dict.fromkeys([23, 24, 25], "0.15")),
    "zipf:3": ({DEEP: "0.94"}, {DEEP: "0.99"}),
    "geometric:0.998": ({4: "0.73", 5: "0.27"}, {9: "0.08", 10: "0.92"}),
}


def loss_study(run: Reproduction) -> list[Row]:
    predictors = [name for name in COLUMNS if name != "oracle"]
    return run.simulation(list(LOSSES), SIZES, [ALPHABET], TRIALS).loss(predictors)


def final_losses(run: Reproduction) -> list[Row]:
    cells = []
    for target, line in LOSSES.items():
        for predictor, published in zip_longest(COLUMNS, line.split()):
            row = only(run.once(loss_study), target=target, predictor=predictor, tokens=SIZES[-1])
            theirs = row["error"] * error_scale(row, TRIALS)
            cell = sampled(row["loss"], row["error"], published, theirs)
            cells.append({"target": target, "predictor": predictor, **cell})
    return cells


def posteriors(run: Reproduction) -> list[Row]:
    sizes = (SIZES[0], SIZES[-1])
    simulation = run.simulation(list(POSTERIORS), sizes, [ALPHABET], TRIALS)
    rows = simulation.posterior(range(1, DEEPEST + 1))
    cells = []
    for target, by_size in POSTERIORS.items():
        for tokens, by_depth in zip(sizes, by_size, strict=True):
            for depth, published in by_depth.items():
                row = only(rows, target=target, tokens=tokens, depth=40 if depth == DEEP else depth)
                value, error = row["probability"], row["error"]
                if depth == DEEP:
                    value, error = 1 - row["cumulative"], row["cumulative_error"]
                cell = sampled(value, error, published, error * error_scale(row, TRIALS))
                cells.append({"target": target, "tokens": tokens, "depth": depth, **cell})
    return cells


ITEMS = [
    Item(
        "figure6",
        "The competitive benchmark",
        "Next-symbol loss, and beside it the part above the oracle, which knows the target but "
        "must treat symbols with equal counts alike. The rule empirical-bayes is not in the paper.",
        lambda run: run.once(loss_study),
    ),
    Item(
        "table5",
        "Next-symbol loss",
        "In bits, at n = 20,000 and d = 10,000. The last column is ours, and is not in the paper.",
        final_losses,
        ("target", "predictor"),
    ),
    Item(
        "table6",
        "The depth posterior",
        "The mean posterior probability of the likeliest of depths 1 to 80, at d = 10,000.",
        posteriors,
        ("target", "tokens"),
    ),
]
