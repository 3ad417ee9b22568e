"""The rows of a comparison: ranks, totals over files, and how sure each gap to the best is."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from lsazip.rows import Row
from lsazip.scoring.contenders import Contender
from lsazip.scoring.scores import Scores, held_out_columns
from lsazip.scoring.terms import Terms

TOTAL = "(total)"
CONFIDENCE = 0.95
_TIE = 1e-9  # bits per token; the same code by two formulas differs by rounding
_SUMMED = ("tokens", "bits", "header_bits", "coded_bytes")
_MEANS = ("entropy", "bits_per_token", "redundancy", "unknown_share", "unseen_share")


def ranked_rows(
    terms: Terms,
    contenders: list[Contender],
    files: list[tuple[str, str | None]],
    scores: list[list[Scores]],
) -> tuple[list[Row], list[list[Row]]]:
    """The rows by file, prefix and predictor, and the curves of the files that have them."""
    rows: list[Row] = []
    curves = []
    for file, *same_file in zip(files, *scores, strict=True):
        pairs = list(zip(contenders, same_file, strict=True))
        by_predictor = [terms.label(own.rows, contender, *file) for contender, own in pairs]
        for same_prefix in zip(*by_predictor, strict=True):
            _rank(same_prefix)
            rows += same_prefix
        if curve := [row for each, own in pairs for row in terms.label(own.curve, each, *file)]:
            curves.append(curve)
    return rows, curves


def total_rows(terms: Terms, contenders: list[Contender], scores: list[list[Scores]]) -> list[Row]:
    totals = []
    for index, prefix in enumerate(terms.prefixes or [None]):
        # A file that is shorter than the prefix counts whole.
        at_prefix = [[own.rows[min(index, len(own.rows) - 1)] for own in each] for each in scores]
        for contender, total in zip(contenders, _ranked_totals(at_prefix), strict=True):
            row = {"prefix": prefix, **total} if prefix else total
            totals += terms.label([row], contender, TOTAL, None)
    return totals


def _rank(rows: Sequence[Row]) -> None:
    """Add `rank` and `gap`, in bits per token, to rows of different predictors on one text."""
    costs = [row["bits_per_token"] for row in rows]
    for row, cost in zip(rows, costs, strict=True):
        row["rank"] = 1 + sum(other < cost - _TIE for other in costs)
        row["gap"] = cost - min(costs) if row["rank"] > 1 else 0.0


def _ranked_totals(rows_by_predictor: Sequence[Sequence[Row]]) -> list[Row]:
    """A ranked total for each predictor, from its rows on the same two or more files."""
    summed = [_total(rows) for rows in rows_by_predictor]
    _rank(summed)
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
    if "includes_spelling" in rows[0]:
        total["includes_spelling"] = True
    if "unseen_share" in total:
        total |= held_out_columns(total["bits_per_token"], total["unseen_share"])
    return total


def _student_quantile(degrees: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, (1 + CONFIDENCE) / 2))
