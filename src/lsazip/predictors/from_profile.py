"""What an order-0 predictor says, given only a profile with its alphabet."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import LimitError
from lsazip.predictors.factory import predictor, python_rule
from lsazip.predictors.frozen.entry import load
from lsazip.predictors.registry import entry_of
from lsazip.predictors.rule import Rule, checked_weights
from lsazip.profile import Profile

_MAX_LISTED = 20_000_000  # a compiled rule works on a table that lists every symbol


def probabilities(spec: str | Rule, profile: Profile) -> NDArray[np.float64]:
    """The probability of one unseen symbol (0 if there is none), then of one with each count."""
    entry = entry_of(spec)
    if not entry.from_counts:
        raise ValueError(f"{spec} does not predict from counts alone")
    sizes = np.append(profile.unseen, profile.sizes)
    if profile.tokens == 0:
        weights = np.ones(1)
    elif (rule := python_rule(spec)) is not None:
        weights = checked_weights(rule, np.append(0, profile.counts), profile)
    elif entry.profile_weights is not None:
        weights = np.array(load(entry.profile_weights)(spec, profile))
    elif profile.distinct > _MAX_LISTED:
        raise LimitError(f"{spec} is limited to profiles of {_MAX_LISTED:,} different symbols")
    else:
        model = predictor(spec, profile.alphabet, counts=np.repeat(profile.counts, profile.sizes))
        listed = model._next_token()
        weights = np.append(listed.other, listed.probabilities[np.cumsum(profile.sizes) - 1])
    shares: NDArray[np.float64] = np.where(sizes > 0, weights, 0) / (weights * sizes).sum()
    return shares


def profile_bits(spec: str | Rule, profile: Profile) -> float | None:
    """The codelength, or None if it depends on the order of the tokens."""
    formula = entry_of(spec).profile_bits
    return None if formula is None else float(load(formula)(spec, profile))
