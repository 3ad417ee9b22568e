"""The rows of a comparison: ranks, totals over files, and how sure each gap to the best is."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from lsazip.rows import Row
from lsazip.scoring.trial import ModelTrial, TrialResult, held_out_columns

TOTAL = "(total)"
CONFIDENCE = 0.95
_TIE = 1e-9  # bits per token or byte; the same code by two formulas differs by rounding
_SUMMED = ("tokens", "records", "bits", "header_bits", "coded_bytes")
_BY_BYTE = ("bytes", "id_bits", "spelling_bits", "layout_bits", "text_bits")
_MEANS = ("entropy", "bits_per_token", "redundancy", "unknown_share", "unseen_share")


def ranked_rows(
    trials: list[ModelTrial],
    files: list[tuple[str, list[str | None]]],
    scores: list[list[TrialResult]],
) -> tuple[list[Row], list[list[Row]]]:
    """The rows by file, prefix and trial, and the curves of the files that have them.

    A file is its name, and its encoding under each tokenizer.
    """
    rows: list[Row] = []
    curves = []
    for (name, encodings), *results in zip(files, *scores, strict=True):
        by_trial, curve = [], []
        for trial, result in zip(trials, results, strict=True):
            file = name, encodings[trial.config.reading]
            by_trial.append(trial.label(result.rows, *file))
            curve += trial.label(result.curve, *file)
        for same_prefix in zip(*by_trial, strict=True):
            for rivals in _rivals(trials):
                _rank(same_prefix[rivals])
            rows += same_prefix
        if curve:
            curves.append(curve)
    return rows, curves


def total_rows(trials: list[ModelTrial], scores: list[list[TrialResult]]) -> list[Row]:
    rows = []
    for index, prefix in enumerate(trials[0].config.prefixes or [None]):
        # A file that is shorter than the prefix counts whole.
        at_prefix = [[own.rows[min(index, len(own.rows) - 1)] for own in each] for each in scores]
        totals = [row for rivals in _rivals(trials) for row in _ranked_totals(at_prefix[rivals])]
        for trial, total in zip(trials, totals, strict=True):
            row = {"prefix": prefix, **total} if prefix else total
            rows += trial.label([row], TOTAL, None)
    return rows


def last_rivals(trials: list[ModelTrial]) -> slice:
    """The trials with the most training."""
    return list(_rivals(trials))[-1]


def _rivals(trials: list[ModelTrial]) -> Iterator[slice]:
    """Trials are ranked among those with the same one of --train-sizes."""
    start, trainings = 0, (trial.config.training for trial in trials)
    for _, same in groupby(training and training.size for training in trainings):
        yield slice(start, start := start + len(list(same)))


def _units(row: Row) -> tuple[str, str]:
    """The columns whose ratio ranks a row."""
    return ("text_bits", "bytes") if "text_bits" in row else ("bits", "tokens")


def _rank(rows: Sequence[Row]) -> None:
    """Add `rank` and `gap` to the rows of different trials on one text."""
    bits, length = _units(rows[0])
    costs = [row[bits] / row[length] for row in rows]
    for row, cost in zip(rows, costs, strict=True):
        row["rank"] = 1 + sum(other < cost - _TIE for other in costs)
        row["gap"] = cost - min(costs) if row["rank"] > 1 else 0.0


def _ranked_totals(rows_by_trial: Sequence[Sequence[Row]]) -> list[Row]:
    """A ranked total for each trial, from its rows on the same two or more files."""
    summed = [_total(rows) for rows in rows_by_trial]
    _rank(summed)
    cost, length = _units(summed[0])
    bits = np.array([[row[cost] for row in rows] for rows in rows_by_trial])
    lengths = np.array([row[length] for row in rows_by_trial[0]])
    best = bits[bits.sum(axis=1).argmin()]
    for total, own in zip(summed, bits, strict=True):
        # Each file is one draw, and the gap is a ratio of two sums over them.
        residuals = own - best - total["gap"] * lengths
        error = residuals.std(ddof=1) / math.sqrt(len(lengths)) / lengths.mean()
        margin = _student_quantile(len(lengths) - 1) * float(error)
        total["gap_low"], total["gap_high"] = total["gap"] - margin, total["gap"] + margin
    return summed


def _total(rows: Sequence[Row]) -> Row:
    total: Row = {"files": len(rows), "distinct": None}
    total |= {key: sum(row[key] for row in rows) for key in (*_SUMMED, *_BY_BYTE) if key in rows[0]}
    for name in _MEANS:
        if rows[0].get(name) is not None:
            total[name] = sum(row[name] * row["tokens"] for row in rows) / total["tokens"]
    if "text_bits" in total:
        total["bits_per_byte"] = total["text_bits"] / total["bytes"]
    if "includes_spelling" in rows[0]:
        total["includes_spelling"] = True
    if "perplexity" in rows[0]:
        total |= held_out_columns(total["bits_per_token"], total.get("unseen_share"))
    return total


def _student_quantile(degrees: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, (1 + CONFIDENCE) / 2))
