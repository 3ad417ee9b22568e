"""The entropy estimator of Nemenman, Shafee and Bialek (2002), in nats.

It is the posterior mean under a mixture of symmetric Dirichlet(beta) priors
that is nearly flat in the entropy. The integral is over ln beta.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from scipy.special import digamma, gammaln, zeta

from lsazip.gamma import log_gamma_ratios
from lsazip.profile import Floats, Profile

_NEGLIGIBLE = 40.0  # nats below the peak
_STEP = 0.4  # in ln beta: the trapezoid rule is then exact to 1e-9 on a broad posterior
_POINTS = 48  # across a narrow peak, which is nearly Gaussian
_MAX_ZOOMS = 12
_SERIES_FROM = 1e4
_COUNTS_AT_ONCE = 256


def nsb(profile: Profile) -> float:
    """The posterior mean of the entropy. The profile must have an alphabet."""
    alphabet = profile.known_alphabet
    if alphabet == 1:
        return 0.0
    grid = np.arange(-math.log(alphabet) - 40, math.log(profile.tokens) + 40, 4.0)
    for zooms_left in reversed(range(_MAX_ZOOMS)):
        log_weights = _log_weights(profile, alphabet, np.exp(grid))
        kept = np.flatnonzero(log_weights >= log_weights.max() - _NEGLIGIBLE)
        if not zooms_left or (kept.size >= _POINTS // 2 and grid[1] - grid[0] <= _STEP):
            break
        low, high = grid[max(kept[0] - 1, 0)], grid[min(kept[-1] + 1, grid.size - 1)]
        grid = np.linspace(low, high, max(_POINTS, int((high - low) / _STEP) + 2))
    return _mean_entropy(profile, alphabet, grid[kept], log_weights[kept])


def _mean_entropy(profile: Profile, alphabet: int, grid: Floats, log_weights: Floats) -> float:
    beta = np.exp(grid)
    total = profile.tokens + alphabet * beta
    sums = _sum_over_seen(profile, beta, lambda b, count: (b + count) * digamma(b + count + 1))
    sums += profile.unseen * beta * digamma(beta + 1)
    weights = np.exp(log_weights - log_weights.max())
    return float(np.average(digamma(total + 1) - sums / total, weights=weights))


def _log_weights(profile: Profile, alphabet: int, beta: Floats) -> Floats:
    """The log posterior density of ln beta, up to a constant."""
    k = float(alphabet)
    prior = np.where(
        beta > _SERIES_FROM,
        (1 - 1 / k) / (2 * beta**2) - (1 - 1 / k**2) / (6 * beta**3),
        k * zeta(2, k * beta + 1) - zeta(2, beta + 1),
    )
    evidence = _log_beta(k * beta, profile.tokens) - _sum_over_seen(profile, beta, _log_beta)
    log_weights: Floats = np.log(prior * beta) + evidence
    return log_weights


def _log_beta(a: Floats, b: Floats | int) -> Floats:
    """ln B(a, b). scipy's `betaln` loses digits when one argument is far above the other."""
    small = np.minimum(a, b)
    result: Floats = gammaln(small) - log_gamma_ratios(np.maximum(a, b), small)
    return result


def _sum_over_seen(
    profile: Profile, beta: Floats, term: Callable[[Floats, Floats], Floats]
) -> Floats:
    """For each beta, the sum of term(beta, count) over the symbols seen."""
    sums = np.zeros_like(beta)
    for start in range(0, profile.counts.size, _COUNTS_AT_ONCE):
        rows = slice(start, start + _COUNTS_AT_ONCE)
        terms = term(beta[:, None], profile.counts[rows].astype(float))
        sums += (terms * profile.sizes[rows]).sum(axis=1)
    return sums
