"""Good-Turing estimates of each symbol's probability.

As in Gale and Sampson (1995), r is a count, n_r the number of symbols with
that count, and r* the count after smoothing.
"""

from __future__ import annotations

import math
import warnings
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError
from lsazip.estimation.species import unseen_mass
from lsazip.profile import Floats, Profile

GOOD_TURING = ("simple-good-turing", "turing", "piecewise-linear", "local-parabola")
_FEW_COUNTS = 5
_WINDOW = 9

_warn = partial(warnings.warn, stacklevel=2)


def good_turing(profile: Profile, method: str, z: float) -> tuple[Floats, float, dict[str, float]]:
    """The probability of one symbol with each count, the unseen mass, and the fit's details."""
    _check_spread(profile)
    details: dict[str, float] = {}
    if method == "simple-good-turing":
        adjusted, details = _simple_good_turing(profile, z)
    else:
        adjusted = adjusted_counts(profile, method)
    unseen, total = unseen_mass(profile), float((profile.sizes * adjusted).sum())
    if not total:
        raise InputError("turing gives every symbol probability 0, as no two counts are adjacent")
    details["total_before_renormalising"] = unseen + total / profile.tokens
    return (1 - unseen) * adjusted / total, unseen, details


def averaged_sizes(profile: Profile) -> Floats:
    """Z_r: each n_r spread over the gap between its neighbouring counts."""
    counts = profile.counts
    below = np.append(0, counts[:-1])
    above = np.append(counts[1:], 2 * counts[-1] - below[-1])
    averaged: Floats = 2 * profile.sizes / (above - below)
    return averaged


def adjusted_counts(profile: Profile, method: str) -> Floats:
    """r* = (r + 1) s(r + 1) / s(r), where s is n_r as `method` smooths it."""
    curve = {"turing": Profile.size, "piecewise-linear": _line, "local-parabola": _parabola}[method]
    counts = profile.counts
    adjusted: Floats = (counts + 1.0) * curve(profile, counts + 1) / curve(profile, counts)
    return adjusted


def _check_spread(profile: Profile) -> None:
    different = profile.counts.size
    if different == 1:
        raise InputError(
            f"every symbol has the count {profile.counts[0]:,}, and Good-Turing needs at least "
            "two different counts: use more data, or --method ele"
        )
    if different < _FEW_COUNTS:
        _warn(f"there are only {different} different counts, too few to trust Good-Turing")


def _simple_good_turing(profile: Profile, z: float) -> tuple[Floats, dict[str, float]]:
    """Turing's r* while it differs significantly from a fitted power law's, then the law's."""
    counts, sizes = profile.counts, profile.sizes
    x = np.log1p((counts - counts[0]) / counts[0])  # tells apart even huge, adjacent counts
    y = np.log(averaged_sizes(profile))
    slope = float(((x - x.mean()) * y).sum() / ((x - x.mean()) ** 2).sum())
    intercept = float(y.mean() - slope * (x.mean() + math.log(counts[0])))
    if slope >= -1:
        _warn(f"the fitted slope is {slope:.3g}; Simple Good-Turing presumes one below -1")
    fitted = counts * np.exp((slope + 1) * np.log1p(1 / counts))
    ratios = profile.size(counts + 1) / sizes
    turing = (counts + 1) * ratios
    deviations = (counts + 1) * np.sqrt(ratios / sizes * (1 + ratios))
    # The last count has no successor, so there always is a first that fails.
    switch = int(np.argmin((ratios > 0) & (np.abs(turing - fitted) > z * deviations)))
    details = {"slope": slope, "intercept": intercept, "first_smoothed_count": int(counts[switch])}
    return np.append(turing[:switch], fitted[switch:]), details


def _line(profile: Profile, counts: NDArray[np.int64]) -> Floats:
    return np.interp(counts, profile.counts, averaged_sizes(profile))


def _parabola(profile: Profile, counts: NDArray[np.int64]) -> Floats:
    """Good's smoothing: the root of Z_r is nearly a parabola over any nine counts."""
    starts = np.maximum(counts - _WINDOW // 2, 1)
    roots = np.sqrt(_line(profile, starts[:, None] + np.arange(_WINDOW)))
    fitted = (_parabola_weights()[counts - starts] * roots).sum(axis=1)
    return np.where(fitted > 0, fitted**2, _line(profile, counts))


@cache
def _parabola_weights() -> Floats:
    """Row i gives the least-squares parabola at the window's point i."""
    powers = np.vander(np.arange(_WINDOW, dtype=float), 3)
    weights: Floats = powers @ np.linalg.pinv(powers)
    return weights
