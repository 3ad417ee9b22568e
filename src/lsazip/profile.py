"""The profile of a sample: how many symbols have each count."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.errors import InputError, LimitError

Floats: TypeAlias = NDArray[np.float64]

MAX_TOKENS = 2**53  # every count and total is then exact as a float
_DENSE_COUNTS = 1 << 16


def whole_numbers(values: ArrayLike, what: str = "counts") -> NDArray[np.int64]:
    """`values` as a flat int64 array, refusing anything negative, fractional or not finite."""
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iuf"):
        raise InputError(f"{what} must be a flat list of whole numbers below 2^53")
    if array.size:
        if array.dtype.kind == "f" and not (np.isfinite(array) & (array == np.floor(array))).all():
            raise InputError(f"{what} must be whole numbers, not fractions, NaN or infinity")
        if array.min() < 0:
            raise InputError(f"{what} must not be negative, but one is {array.min()}")
        if array.max() > MAX_TOKENS:
            raise LimitError(f"{what} are limited to 2^53, but one is {array.max()}")
    return array.astype(np.int64, copy=False)


@dataclass(frozen=True, eq=False)
class Profile:
    """`sizes[i]` symbols were each seen `counts[i]` times, from an alphabet that may be unknown.

    `counts` is positive and ascending, and `sizes` is positive. The class
    methods build one from unchecked data.
    """

    counts: NDArray[np.int64]
    sizes: NDArray[np.int64]
    alphabet: int | None = None

    def __post_init__(self) -> None:
        if (self.counts * self.sizes.astype(float)).sum() > MAX_TOKENS:
            raise LimitError("the counts add up to more than the limit of 2^53")
        if self.alphabet is not None and self.alphabet < max(self.distinct, 1):
            raise InputError(
                f"{self.distinct:,} different symbols do not fit an alphabet of "
                f"{self.alphabet:,}: raise --alphabet"
            )

    @classmethod
    def from_counts(cls, counts: ArrayLike, alphabet: int | None = None) -> Profile:
        """From one count for each symbol. Zeros are ignored."""
        values = whole_numbers(counts)
        large = values >= _DENSE_COUNTS
        tally = np.bincount(values[~large] if large.any() else values)
        small = np.flatnonzero(tally[1:]) + 1
        rest, rest_sizes = np.unique(values[large], return_counts=True)
        return cls(np.append(small, rest), np.append(tally[small], rest_sizes), alphabet)

    @classmethod
    def from_pairs(cls, pairs: ArrayLike, alphabet: int | None = None) -> Profile:
        """From (count, number of symbols with that count) pairs, in any order."""
        counts, sizes = np.asarray(pairs).reshape(-1, 2).T
        counts, sizes = whole_numbers(counts), whole_numbers(sizes, "numbers of symbols")
        if np.unique(counts).size < counts.size:
            raise InputError("a count appears in more than one pair")
        order = np.argsort(counts)
        order = order[(counts[order] > 0) & (sizes[order] > 0)]
        return cls(counts[order], sizes[order], alphabet)

    @cached_property
    def tokens(self) -> int:
        """n, the size of the sample."""
        return int(self.counts @ self.sizes)

    @cached_property
    def distinct(self) -> int:
        """s, the number of different symbols seen."""
        return int(self.sizes.sum())

    @property
    def known_alphabet(self) -> int:
        """d, for a method that cannot do without it."""
        if self.alphabet is None:
            raise InputError("this needs the size of the alphabet: give --alphabet")
        return self.alphabet

    @property
    def unseen(self) -> int:
        """d - s, the number of symbols never seen."""
        return self.known_alphabet - self.distinct

    @property
    def entropy(self) -> float:
        """The empirical entropy, in bits per token."""
        shares = self.counts / max(self.tokens, 1)
        return abs(float((self.sizes * shares * np.log2(shares)).sum()))

    def size(self, counts: ArrayLike) -> NDArray[np.int64]:
        """How many symbols have each of `counts`. A count of 0 needs the alphabet."""
        wanted = np.asarray(counts)
        place = np.searchsorted(self.counts, wanted)
        found = np.append(self.counts, -1)[place] == wanted
        sizes = np.where(found, np.append(self.sizes, 0)[place], 0)
        return np.where(wanted == 0, self.unseen, sizes) if (wanted == 0).any() else sizes
