"""How many different symbols a smaller sample would have held (Hurlbert, 1971)."""

from __future__ import annotations

import numpy as np

from lsazip.gamma import log_gamma_ratios
from lsazip.profile import Profile


def rarefied(profile: Profile, draws: float) -> float:
    """The mean number in `draws` of the sample's tokens, taken without replacement.

    Between whole numbers of draws it is linear.
    """
    whole, share = divmod(draws, 1)
    below = _rarefied(profile, int(whole))
    return below + share * (_rarefied(profile, int(whole) + 1) - below) if share else below


def _rarefied(profile: Profile, draws: int) -> float:
    if draws < 2:
        return float(draws)
    tokens = profile.tokens
    missable = profile.counts <= tokens - draws
    counts = profile.counts[missable]
    # C(n - count, draws) / C(n, draws) is symmetric in the two; the shorter product is more exact.
    few, many = np.minimum(counts, draws), np.maximum(counts, draws)
    log_missed = log_gamma_ratios(tokens - many - few + 1, few) - log_gamma_ratios(
        tokens - few + 1, few
    )
    found = -(profile.sizes[missable] * np.expm1(log_missed)).sum()
    return float(found + profile.sizes[~missable].sum())
