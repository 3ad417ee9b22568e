"""Differences of log-gamma functions, by Stirling's series where they would cancel."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from lsazip.profile import Floats


def log_rising(start: float, steps: int) -> float:
    """ln of start (start + 1) ... (start + steps - 1), without the wait for scipy."""
    if start < 1e4:
        return math.lgamma(start + steps) - math.lgamma(start)
    end = start + steps
    main = (start - 0.5) * math.log1p(steps / start) + steps * (math.log(end) - 1)
    return main + (1 / end - 1 / start) / 12


def log_gamma_ratios(starts: ArrayLike, steps: ArrayLike) -> Floats:
    """`log_rising` over arrays, and for any real steps: ln Gamma(z + m) - ln Gamma(z)."""
    from scipy.special import gammaln

    z, m = np.asarray(starts, float), np.asarray(steps, float)
    first, last = 1 / z, 1 / (z + m)
    series = (last - first) / 12 - (last * last**2 - first * first**2) / 360
    stirling = (z - 0.5) * np.log1p(m * first) + m * np.log(z + m) - m + series
    result: Floats = np.where(z > 100, stirling, gammaln(z + m) - gammaln(z))
    return result
