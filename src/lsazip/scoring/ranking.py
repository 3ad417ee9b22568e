"""Totals over files, ranks, and how sure each gap to the best predictor is."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from lsazip.scoring.prefixes import Row, held_out_columns

TOTAL = "(total)"
CONFIDENCE = 0.95
_TIE = 1e-9  # bits per token; the same code by two formulas differs by rounding
_SUMMED = ("tokens", "bits", "header_bits", "coded_bytes")
_MEANS = ("entropy", "bits_per_token", "redundancy", "unseen_share")


def rank(rows: Sequence[Row]) -> None:
    """Add `rank` and `gap`, in bits per token, to rows of different predictors on one text."""
    costs = [row["bits_per_token"] for row in rows]
    for row, cost in zip(rows, costs, strict=True):
        row["rank"] = 1 + sum(other < cost - _TIE for other in costs)
        row["gap"] = cost - min(costs) if row["rank"] > 1 else 0.0


def totals(rows_by_predictor: Sequence[Sequence[Row]]) -> list[Row]:
    """A ranked total for each predictor, from its rows on the same two or more files."""
    summed = [_total(rows) for rows in rows_by_predictor]
    rank(summed)
    bits = np.array([[row["bits"] for row in rows] for rows in rows_by_predictor])
    tokens = np.array([row["tokens"] for row in rows_by_predictor[0]])
    best = bits[bits.sum(axis=1).argmin()]
    for total, own in zip(summed, bits, strict=True):
        # Each file is one draw, and the gap is a ratio of two sums over them.
        residuals = own - best - total["gap"] * tokens
        error = residuals.std(ddof=1) / math.sqrt(len(tokens)) / tokens.mean()
        margin = _student_quantile(len(tokens) - 1) * float(error)
        total["gap_low"], total["gap_high"] = total["gap"] - margin, total["gap"] + margin
    return summed


def _total(rows: Sequence[Row]) -> Row:
    total: Row = {"files": len(rows), "distinct": None}
    total |= {name: sum(row[name] for row in rows) for name in _SUMMED if name in rows[0]}
    for name in _MEANS:
        if name in rows[0]:
            total[name] = sum(row[name] * row["tokens"] for row in rows) / total["tokens"]
    if "unseen_share" in total:
        total |= held_out_columns(total["bits_per_token"], total["unseen_share"])
    return total


def _student_quantile(degrees: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, (1 + CONFIDENCE) / 2))
