"""The figures of a record, and the thresholds at which it is dropped."""

from __future__ import annotations

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.text.signals import SIGNALS

# A record's reason is an index into these: that of the first test which it fails, or 0.
REASONS = (
    None,
    "blank",
    "repetition",
    "words",
    "fragments",
    "cost",
    "perplexity",
    "difference",
    "rank",
)
FIGURES = np.dtype(
    [*((name, "f8") for name in ("perplexity", "cost", "difference", *SIGNALS)), ("reason", "u1")]
)
Figures: TypeAlias = NDArray[np.void]

_LIKE_SHARE = 0.98  # of a sample's text passes each threshold that is taken from it
_FEWEST_LIKE = 10  # records


class FilterThresholds(NamedTuple):
    """Each is named for its figure. None is not yet chosen, and tests nothing."""

    max_repetition: float | None = None
    min_words: float | None = None
    max_fragments: float | None = None
    max_cost: float | None = None
    max_perplexity: float | None = None
    max_difference: float | None = None

    @property
    def tests_signals(self) -> bool:
        return (self.max_repetition, self.min_words, self.max_fragments) != (1, 0, 1)

    def check(self) -> None:
        for name, value in self._asdict().items():
            is_share = name[4:] in SIGNALS
            if value is not None and not (0 <= value <= 1 if is_share else not math.isnan(value)):
                wanted = "a share from 0 to 1" if is_share else "a number"
                raise ValueError(f"--{name.replace('_', '-')} must be {wanted}, not {value:g}")

    def filled_from(self, others: FilterThresholds) -> FilterThresholds:
        pairs = zip(self, others, strict=True)
        return FilterThresholds(*(other if own is None else own for own, other in pairs))

    def mark(self, figures: Figures) -> None:
        """Give a reason to each record that has none yet, and is past a threshold."""
        for name, value in self._asdict().items():
            if value is not None:
                column = figures[name[4:]]
                fails = column > value if name.startswith("max") else column < value
                figures["reason"][fails & (figures["reason"] == 0)] = REASONS.index(name[4:])


# Prose of any kind seldom comes near these: see docs/filtering.md.
PROSE = FilterThresholds(max_repetition=0.3, min_words=0.8, max_fragments=0.15)


def thresholds_like(figures: Figures, sizes: NDArray[np.int64], name: str) -> FilterThresholds:
    """Those that nearly all of a sample passes. A signal's is never stricter than in PROSE."""
    is_filled = figures["reason"] != REASONS.index("blank")
    if is_filled.sum() < _FEWEST_LIKE:
        raise InputError(
            f"{name}: --like needs at least {_FEWEST_LIKE} records, and it has {is_filled.sum()}"
        )
    figures, sizes, found = figures[is_filled], sizes[is_filled], []
    for option, usual in PROSE._asdict().items():
        sign = 1 if option.startswith("max") else -1
        values = sign * figures[option[4:]]
        order = np.argsort(values)
        sums = sizes[order].cumsum()
        median, value = values[order[sums.searchsorted(np.array([0.5, _LIKE_SHARE]) * sums[-1])]]
        if usual is not None:  # junk is far off in a signal, so good text can be given room
            value = max(value + (value - median), sign * usual)
        found.append(None if math.isnan(value) else sign * float(value))
    return FilterThresholds(*found)._replace(max_perplexity=None)  # the cost stands for it
