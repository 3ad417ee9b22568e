"""How regret on Zipf targets scales with the sample, the alphabet and the depth."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from lsazip.paper.agreement import best_of, error_scale, exact, sampled
from lsazip.paper.items import Item, Reproduction, only, select
from lsazip.profile import Floats
from lsazip.rows import Row
from lsazip.simulation.scaling_law import CRITICAL_RATIO, naming_factor

TRIALS = 5_000
ALPHAS = (1.5, 2, 3, 4)
SIZES = (100, 316, 1_000, 3_162, 10_000)
ALPHABETS = (1_000, 3_162, 10_000, 31_623, 100_000)
RATIOS = (0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, CRITICAL_RATIO, 2.75, 3, 3.5, 4, 4.5, 5, 5.5, 6)

# The slopes, then the offsets, at N = 100, 1,000 and 10,000.
LINES = {
    1.5: ("0.87 0.76 0.58", "-2.74 -2.17 -1.34"),
    2: ("1.00 0.99 0.95", "-0.83 -0.64 -0.46"),
    3: ("1.04 1.04 1.04", "1.40 1.82 1.94"),
    4: ("1.07 1.09 1.08", "2.75 3.47 3.90"),
}
# The refined and the measured exponent, by alphabet.
EXPONENTS = {
    1.5: {1_000: "0.619 0.520", 100_000: "0.421 0.436"},
    2: {1_000: "0.607 0.608", 100_000: "0.544 0.546"},
    3: {1_000: "0.696 0.689", 100_000: "0.678 0.672"},
    4: {1_000: "0.754 0.735", 100_000: "0.744 0.731"},
}
BEST_RATIOS = {2: ("4", "1.012"), 3: ("6", "1.059"), 4: ("6", "1.095")}  # and P(c*) / least P
NAMING_FACTORS = {1: "1.31", 1.5: "1.07", 2: "1.01"}


def grid_study(run: Reproduction) -> list[Row]:
    targets = [f"zipf:{alpha}" for alpha in ALPHAS]
    return run.simulation(targets, SIZES, ALPHABETS, TRIALS).scaling()


def ratio_study(run: Reproduction) -> list[Row]:
    targets = [f"zipf:{alpha}" for alpha in BEST_RATIOS]
    rows = run.simulation(targets, [1_000], [100_000], TRIALS).scaling(RATIOS)
    for row in rows:
        per_symbol = row["tokens"] / row["expected_distinct"]
        row.update(
            price=row["regret"] * per_symbol,
            price_error=row["error"] * per_symbol,
            predicted_price=row["predicted"] * per_symbol,
            critical_ratio=CRITICAL_RATIO,
        )
    return rows


def _column(rows: list[Row], key: str) -> Floats:
    return np.array([row[key] for row in rows], float)


def _slope_weights(x: Floats) -> Floats:
    """The least-squares slope of y on `x` is the sum of y times these."""
    centred = x - float(x.mean())
    return centred / float((centred**2).sum())


def _error_of_sum(weights: ArrayLike, errors: Floats) -> float:
    return float(np.sqrt((np.multiply(weights, errors) ** 2).sum()))


def lines(run: Reproduction) -> list[Row]:
    cells = []
    for alpha, published_lines in LINES.items():
        for quantity, line in zip(("slope", "offset"), published_lines, strict=True):
            for tokens, published in zip(SIZES[::2], line.split(), strict=True):
                rows = select(run.once(grid_study), alpha=alpha, tokens=tokens)
                found, offsets = _column(rows, "expected_distinct"), _column(rows, "offset")
                x = _column(rows, "naming_bits") / found
                weights = _slope_weights(x) if quantity == "slope" else np.full(x.size, 1 / x.size)
                value = float((weights * (offsets + x if quantity == "slope" else offsets)).sum())
                error = _error_of_sum(weights, _column(rows, "offset_error"))
                theirs = _error_of_sum(weights, _column(rows, "plain_error") * tokens / found)
                cell = sampled(value, error, published, theirs * error_scale(rows[0], TRIALS))
                cells.append({"alpha": alpha, "quantity": f"{quantity}, N = {tokens:,}", **cell})
    return cells


def exponents(run: Reproduction) -> list[Row]:
    """How fast regret falls with the sample's size, as measured and as predicted."""
    found = []
    weights = -_slope_weights(np.log(SIZES))
    for alpha in ALPHAS:
        for alphabet in ALPHABETS:
            rows = select(run.once(grid_study), alpha=alpha, alphabet=alphabet)
            regrets = _column(rows, "regret")
            distinct_errors = _column(rows, "distinct_error") / _column(rows, "distinct")
            found.append(
                {
                    "alpha": alpha,
                    "alphabet": alphabet,
                    "trials": rows[0]["trials"],
                    "measured": float((weights * np.log(regrets)).sum()),
                    "error": _error_of_sum(weights, _column(rows, "error") / regrets),
                    "plain_error": _error_of_sum(weights, _column(rows, "plain_error") / regrets),
                    "refined": float((weights * np.log(_column(rows, "predicted"))).sum()),
                    "refined_error": _error_of_sum(weights, distinct_errors),
                    "simple": 1 - 1 / alpha,
                }
            )
    return found


def exponent_table(run: Reproduction) -> list[Row]:
    cells = []
    for alpha, by_alphabet in EXPONENTS.items():
        for alphabet, line in by_alphabet.items():
            row = only(run.once(exponents), alpha=alpha, alphabet=alphabet)
            errors = [
                ("refined", "refined_error", "refined_error"),
                ("measured", "error", "plain_error"),
            ]
            for (key, ours, theirs), published in zip(errors, line.split(), strict=True):
                cell = sampled(
                    row[key], row[ours], published, row[theirs] * error_scale(row, TRIALS)
                )
                cells.append({"alpha": alpha, "quantity": f"{key}, d = {alphabet:,}", **cell})
    return cells


def best_ratios(run: Reproduction) -> list[Row]:
    cells = []
    for alpha, (ratio, published) in BEST_RATIOS.items():
        rows = select(run.once(ratio_study), alpha=alpha)
        critical = only(rows, ratio=CRITICAL_RATIO)
        least = min(row["regret"] for row in rows)
        excess = critical["above_best"] / least
        ours = (critical["above_best_error"] + excess * critical["error"]) / least
        theirs = (critical["above_best_error"] + excess * critical["plain_error"]) / least
        loss = sampled(1 + excess, ours, published, theirs * error_scale(critical, TRIALS))
        cells += [
            {"alpha": alpha, "quantity": "best c", **best_of(rows, "ratio", ratio, TRIALS)},
            {"alpha": alpha, "quantity": "P(c*) / least P", **loss},
        ]
    return cells + [
        {"alpha": "any α", "quantity": f"ρ({ratio})", **exact(naming_factor(ratio), factor)}
        for ratio, factor in NAMING_FACTORS.items()
    ]


ITEMS = [
    Item(
        "figure3",
        "Symbols found",
        "How many different symbols a sample reveals at d = 100,000: the sampled K, its exact "
        "mean k, and the closed form.",
        lambda run: select(run.once(grid_study), alphabet=100_000),
    ),
    Item(
        "table2",
        "The cost of a symbol",
        "Bits of regret per symbol found, against the bits that name it, over five alphabets. "
        "The law says that the slope is 1. The offset B is in bits.",
        lines,
        ("alpha", "quantity"),
    ),
    Item(
        "table3",
        "Exponents",
        "Regret falls as N to the minus this power: by the refined law, and as measured.",
        exponent_table,
        ("alpha", "quantity"),
    ),
    Item(
        "figure4",
        "Exponents against the alphabet",
        "The measured exponents, the refined law, and the simple prediction 1 − 1/α.",
        lambda run: run.once(exponents),
    ),
    Item(
        "table4",
        "The best depth ratio",
        "The depth is c ln d, at d = 100,000 and N = 1,000. P is bits of regret per symbol found, "
        "and ρ(c) the predicted factor on the cost of naming it.",
        best_ratios,
        ("alpha", "quantity"),
    ),
    Item(
        "figure5",
        "The price of a symbol against depth",
        "At d = 100,000 and N = 1,000. From c* = 2.365 up, the law predicts no further gain.",
        lambda run: run.once(ratio_study),
    ),
]
