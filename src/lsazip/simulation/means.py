"""Rows of means and standard errors, from the outcomes of all trials."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from lsazip.profile import Floats
from lsazip.rows import Row
from lsazip.simulation import scaling_law


def regret_rows(setting: Row, outcomes: Floats, names: Sequence[str]) -> list[Row]:
    distinct, naming, sampling_noise, regrets = outcomes[0], outcomes[1], outcomes[2], outcomes[3:]
    best = regrets[regrets.mean(axis=1).argmin()]
    return [
        {
            **setting,
            "predictor": name,
            **mean_and_error("regret", regret, "error"),
            **mean_and_error("above_best", regret - best),
            "plain_error": _standard_error(regret + sampling_noise),
            **mean_and_error("distinct", distinct),
            "naming_bits": float(naming.mean()),
        }
        for name, regret in zip(names, regrets, strict=True)
    ]


def scaling_rows(
    setting: Row, outcomes: Floats, alpha: float, ratios: list[float]
) -> Iterator[Row]:
    alphabet, tokens = setting["alphabet"], setting["tokens"]
    expected = scaling_law.expected_distinct(alpha, alphabet, tokens)
    depths = [scaling_law.ratio_depth(ratio, alphabet) for ratio in ratios]
    measured = regret_rows(setting, outcomes, [f"lsa:depth={depth}" for depth in depths])
    for row, ratio, depth, regret in zip(measured, ratios, depths, outcomes[3:], strict=True):
        yield {
            **row,
            "alpha": alpha,
            "ratio": float(ratio),
            "depth": depth,
            "predicted": scaling_law.law_bits(alpha, ratio, expected, row["naming_bits"]) / tokens,
            "expected_distinct": expected,
            "approximate_distinct": scaling_law.approximate_distinct(alpha, tokens),
            **mean_and_error("offset", (regret * tokens - outcomes[1]) / expected),
        }


def mean_and_error(key: str, values: Floats, error_key: str | None = None) -> Row:
    return {key: float(values.mean()), error_key or f"{key}_error": _standard_error(values)}


def _standard_error(values: Floats) -> float | None:
    return float(values.std(ddof=1)) / math.sqrt(values.size) if values.size > 1 else None
