"""The cells of a table: each of our values, compared with the published one."""

from __future__ import annotations

import math
from collections.abc import Sequence

from lsazip.paper.items import only
from lsazip.rows import Row

STANDARD_ERRORS = 3


def exact(value: float, published: str, slack: float = 0) -> Row:
    """A cell that must match to the printed digit, or within `slack`."""
    return _cell(value, None, published, max(_rounding(published), slack))


def sampled(value: float, error: float, published: str | None, published_error: float) -> Row:
    """A cell that must match within three combined standard errors and the rounding."""
    if published is None:
        return _cell(value, error, None, None)
    noise = STANDARD_ERRORS * math.hypot(error, published_error)
    return _cell(value, error, published, noise + _rounding(published))


def best_of(rows: Sequence[Row], key: str, published: str, paper_trials: int) -> Row:
    """The `key` of the least regret. It matches if the published choice is as good within noise."""
    best = min(rows, key=lambda row: row["regret"])
    theirs = only(rows, **{key: float(published)})
    error = theirs["above_best_error"]
    noise = STANDARD_ERRORS * math.hypot(error, error * error_scale(theirs, paper_trials))
    return {**_cell(best[key], None, published, None), "agrees": theirs["above_best"] <= noise}


def error_scale(row: Row, paper_trials: int) -> float:
    """What turns a standard error of `row` into that of the paper's number of trials."""
    return math.sqrt(row["trials"] / paper_trials)


def _rounding(published: str) -> float:
    return 0.5 / 10.0 ** _decimals(published)


def _decimals(published: str) -> int:
    return len(published.partition(".")[2])


def _cell(value: float, error: float | None, published: str | None, allowed: float | None) -> Row:
    agrees = (
        None if published is None or allowed is None else abs(value - float(published)) <= allowed
    )
    return {
        "value": value,
        "error": error,
        "published": None if published is None else float(published),
        "published_decimals": None if published is None else _decimals(published),
        "tolerance": allowed,
        "agrees": agrees,
    }
