"""Rules written in Python."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.predictors.packing import unpack_profile
from lsazip.profile import Profile

_LEAST_SHARE = 1e-25  # of the largest weight; the coder keeps weights in single precision


class Rule(ABC):
    """A count-based predictor of your own: say what weight each count gets.

    The rule is asked again whenever the sample has grown by a few per cent.
    Its answer must depend on its arguments alone.
    """

    @property
    def name(self) -> str:
        """The rule's name in reports. Set it as a class attribute."""
        return type(self).__name__

    @abstractmethod
    def weights(self, counts: NDArray[np.int64], profile: Profile) -> ArrayLike:
        """The positive weight of one symbol with each of `counts`. They need not sum to 1.

        `counts` ascends from 0, and includes counts that no symbol has yet.
        """


def checked_weights(rule: Rule, counts: NDArray[np.int64], profile: Profile) -> NDArray[np.float64]:
    """The rule's weights, scaled so that the largest is 1."""
    weights = np.array(rule.weights(counts, profile), dtype=float)
    if weights.shape != counts.shape:
        raise ValueError(f"the rule {rule.name} must give one weight for each of its counts")
    if profile.unseen == 0:  # no symbol can have a count of 0, so any answer will do
        weights[0] = weights[1]
    wrong = np.flatnonzero(~(np.isfinite(weights) & (weights > 0)))
    if wrong.size:
        raise ValueError(
            f"the rule {rule.name} gave the weight {weights[wrong[0]]} to a count of "
            f"{counts[wrong[0]]}: weights must be positive and finite"
        )
    scaled: NDArray[np.float64] = np.maximum(weights / weights.max(), _LEAST_SHARE)
    return scaled


def weigh(rule: Rule, counts: list[int], packed: bytes, alphabet: int) -> NDArray[np.float64]:
    """The form in which the core asks."""
    return checked_weights(rule, np.array(counts), unpack_profile(packed, alphabet))
