"""Differences of log-gamma functions that do not cancel."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from lsazip.profile import Floats

_STIRLING_FROM = 100.0


def log_rising(start: ArrayLike, steps: ArrayLike) -> Floats:
    """ln Gamma(start + steps) - ln Gamma(start), accurate however large `start` is."""
    z, m = np.asarray(start, float), np.asarray(steps, float)
    first, last = 1 / z, 1 / (z + m)
    series = (last - first) / 12 - (last * last**2 - first * first**2) / 360
    stirling = (z - 0.5) * np.log1p(m * first) + m * np.log(z + m) - m + series
    result: Floats = np.where(z > _STIRLING_FROM, stirling, gammaln(z + m) - gammaln(z))
    return result


def log_beta(a: ArrayLike, b: ArrayLike) -> Floats:
    """ln B(a, b). scipy's `betaln` loses digits when one argument is far above the other."""
    small = np.minimum(a, b)
    result: Floats = gammaln(small) - log_rising(np.maximum(a, b), small)
    return result
