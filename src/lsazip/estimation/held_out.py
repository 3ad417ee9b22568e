"""The check of smoothed probabilities against a second sample."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.errors import InputError
from lsazip.estimation.sample import Counts, Sample
from lsazip.estimation.smoothing import Smoothed
from lsazip.estimation.species import RARE
from lsazip.profile import Floats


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
        held_counts = second.symbol_counts
        if (first.words is None) != (second.words is None) and first.counts is not None:
            raise InputError(
                "one sample has words and the other has none, so they cannot be matched"
            )
        count_of = first.count_of
        classes = np.array([count_of.get(word, 0) for word in second.count_of])
        new = int(np.count_nonzero(held_counts[classes == 0]))
        if first.profile.alphabet is not None and new > first.profile.unseen:
            raise InputError(
                f"the two samples have {first.profile.distinct + new:,} different symbols, which "
                f"do not fit an alphabet of {first.profile.alphabet:,}: raise --alphabet"
            )
        counts = np.append(0, first.profile.counts)
        tokens = np.bincount(np.searchsorted(counts, classes), held_counts, counts.size)
        return cls(counts, tokens / second.profile.tokens, second.profile.tokens)

    @property
    def checked(self) -> NDArray[np.bool_]:
        """The classes that `error` uses: the rare ones in which some held-out token fell."""
        return (self.counts <= RARE) & (self.shares > 0)

    @property
    def skipped(self) -> int:
        """How many rare classes have no held-out token."""
        return int(np.count_nonzero((self.counts <= RARE) & (self.shares == 0)))

    def error(self, smoothed: Smoothed) -> float:
        """The RMS log error of `smoothed`, which must come from the first sample."""
        if not np.array_equal(self.counts[1:], smoothed.profile.counts):
            raise ValueError("these probabilities were not made from the training sample")
        if not self.checked.any():
            raise InputError(
                f"no held-out token is new or was seen at most {RARE} times, "
                "so there is nothing to check"
            )
        return rms_log_error(smoothed.class_masses[self.checked], self.shares[self.checked])


def rms_log_error(estimated: ArrayLike, true: ArrayLike) -> float:
    """The root mean square of ln(estimated / true). It is infinite if an estimate is 0."""
    with np.errstate(divide="ignore"):
        return math.sqrt(np.mean(np.log(np.divide(estimated, true)) ** 2))
