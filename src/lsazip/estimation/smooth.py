"""`smooth`, by a classical method or any predictor, and the check against held-out text."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.estimation.sample import Counts, Sample
from lsazip.estimation.smoothing import (
    ADDITIVE,
    DEFAULT_Z,
    GOOD_TURING,
    Smoothed,
    rms_log_error,
    smooth_counts,
)
from lsazip.estimation.species import warn_if_filtered
from lsazip.models.registry import ENTRIES, name_of
from lsazip.models.rule import Rule
from lsazip.models.settings import Settings
from lsazip.profile import Floats

METHODS = (*GOOD_TURING, *ADDITIVE, *(name for name in ENTRIES if name != "mix"))
NEED_ALPHABET = (*ADDITIVE, "lsa", "empirical-bayes")
LAST_CHECKED_COUNT = 10


def smooth(
    counts: Counts,
    method: str | Rule = GOOD_TURING[0],
    *,
    alphabet: int | None = None,
    z: float = DEFAULT_Z,
) -> Smoothed:
    """The probability of each symbol, seen or not, of the source behind `counts`.

    `counts` is as for `estimate`. The methods are simple-good-turing, turing,
    piecewise-linear and local-parabola, and with an `alphabet` also ele, add-tiny
    and any count-based predictor, such as lsa or your own `Rule`. Simple Good-Turing
    keeps Turing's estimates while they are more than `z` standard deviations from its fitted line.

    >>> smooth({"to": 2, "be": 2, "or": 1, "not": 1}, "ele", alphabet=8).prob("be")
    0.25
    """
    if not isinstance(method, Rule):
        check_method(method)
    name = method.name if isinstance(method, Rule) else method
    if not 0 <= z < math.inf:
        raise ValueError(f"z must be a number from 0 up, not {z}")
    sample = Sample.of(counts, alphabet)
    if method not in GOOD_TURING and sample.profile.alphabet is None:
        raise InputError(f"{name} needs the size of the alphabet: give --alphabet")
    warn_if_filtered(sample.profile)
    if method in GOOD_TURING + ADDITIVE:
        return smooth_counts(sample, name, z)
    from lsazip.models.from_profile import probabilities

    unseen = sample.profile.unseen
    found = probabilities(method, sample.profile)
    return Smoothed(name, sample, found[1:], unseen * float(found[0]))


def check_method(method: str) -> None:
    """Raise ValueError, with the choices, unless `method` can smooth counts."""
    if method in GOOD_TURING + ADDITIVE:
        return
    try:
        if name_of(Settings.parse(method).predictor) != "mix":
            return
    except ValueError:
        if name_of(method) in METHODS:
            raise  # the fault is in its options
    raise ValueError(f"{method!r} does not smooth counts: choose from {', '.join(METHODS)}")


@dataclass(frozen=True, eq=False)
class HeldOut:
    """What a second sample says of the first's classes, a class being all symbols of one count.

    `shares[i]` of its tokens fell in the class `counts[i]`. The first class, 0, is the new symbols.
    """

    counts: NDArray[np.int64]
    shares: Floats
    tokens: int

    @classmethod
    def of(cls, training: Counts, held_out: Counts) -> HeldOut:
        """Symbols are matched by word or, in plain arrays, by position."""
        first, second = Sample.of(training), Sample.of(held_out)
        tally = second.symbol_counts
        if (first.words is None) != (second.words is None) and first.counts is not None:
            raise InputError(
                "one sample has words and the other has none, so they cannot be matched"
            )
        count_of = first.count_of
        classes = np.array([count_of.get(word, 0) for word in second.count_of])
        new = int(np.count_nonzero(tally[classes == 0]))
        if first.profile.alphabet is not None and new > first.profile.unseen:
            raise InputError(
                f"the two samples have {first.profile.distinct + new:,} different symbols, which "
                f"do not fit an alphabet of {first.profile.alphabet:,}: raise --alphabet"
            )
        counts = np.append(0, first.profile.counts)
        tokens = np.bincount(np.searchsorted(counts, classes), tally, counts.size)
        return cls(counts, tokens / second.profile.tokens, second.profile.tokens)

    @property
    def checked(self) -> NDArray[np.bool_]:
        """The classes that `error` uses: the rare ones in which some held-out token fell."""
        return (self.counts <= LAST_CHECKED_COUNT) & (self.shares > 0)

    @property
    def skipped(self) -> int:
        """How many rare classes have no held-out token."""
        return int(np.count_nonzero((self.counts <= LAST_CHECKED_COUNT) & (self.shares == 0)))

    def error(self, smoothed: Smoothed) -> float:
        """The RMS log error of `smoothed`, which must come from the first sample."""
        if not np.array_equal(self.counts[1:], smoothed.profile.counts):
            raise ValueError("these probabilities were not made from the training sample")
        if not self.checked.any():
            raise InputError(
                f"no held-out token is new or was seen at most {LAST_CHECKED_COUNT} times, "
                "so there is nothing to check"
            )
        return rms_log_error(smoothed.class_masses[self.checked], self.shares[self.checked])
