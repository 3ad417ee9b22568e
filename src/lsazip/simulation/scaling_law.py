"""The scaling law of the LSA on Zipf targets.

Regret is the cost of naming the symbols that occur, plus a constant for each of them.
"""

from __future__ import annotations

import math

import numpy as np

from lsazip.simulation.limits import MAX_ALPHABET, check_size

CRITICAL_RATIO = 1 / (1 - np.euler_gamma)  # c*: from depth c* ln d up, naming costs no extra
LEAST_RATIO = 0.05


def ratio_depth(ratio: float, alphabet: int) -> int:
    """The depth c ln d, for c = `ratio`."""
    return max(1, round(ratio * math.log(alphabet)))


def naming_bits(alphabet: int, distinct: float) -> float:
    """log2 C(d, K), the cost of saying which symbols occur."""
    log_gamma = math.lgamma
    nats = log_gamma(alphabet + 1) - log_gamma(distinct + 1) - log_gamma(alphabet - distinct + 1)
    return nats / math.log(2)


def expected_distinct(alpha: float, alphabet: int, tokens: int) -> float:
    """k, the mean number of different symbols in a sample from Zipf(alpha)."""
    weights = np.arange(1.0, check_size("--alphabet", alphabet, MAX_ALPHABET) + 1) ** -alpha
    with np.errstate(divide="ignore"):
        return -float(np.expm1(tokens * np.log1p(-weights / weights.sum())).sum())


def approximate_distinct(alpha: float, tokens: int) -> float:
    """k in closed form, for alpha > 1 and an alphabet far from exhausted."""
    from scipy.special import zeta

    return float(math.gamma(1 - 1 / alpha) * (tokens / zeta(alpha)) ** (1 / alpha) - 0.5)


def naming_factor(ratio: float) -> float:
    """rho(c): how many times the ideal price a prior of depth c ln d pays to name a symbol."""
    from scipy.optimize import brentq
    from scipy.special import digamma

    if ratio >= CRITICAL_RATIO:
        return 1.0
    tilt = brentq(lambda s: digamma(1 + s) - 1 / ratio, 0, math.exp(1 / ratio))
    return float(tilt - ratio * math.lgamma(1 + tilt))


def law_bits(alpha: float, ratio: float, distinct: float, naming: float) -> float:
    """N R by the law: `naming` bits at the prior's price, and B more for each symbol found."""
    return naming_factor(ratio) * naming + (alpha * math.log2(math.e) - 2) * distinct


def predicted_regret(
    alpha: float, alphabet: int, tokens: int, ratio: float = CRITICAL_RATIO
) -> float:
    """The law's regret in bits per token, for the LSA of depth `ratio` ln d on Zipf(alpha).

    It needs no simulation, since it takes the number of symbols found at its mean.
    """
    if not (1 < alpha < math.inf and ratio >= LEAST_RATIO and tokens >= 1):
        raise ValueError(
            f"the scaling law needs alpha above 1, a ratio of at least {LEAST_RATIO}, and a token"
        )
    distinct = expected_distinct(alpha, alphabet, tokens)
    return law_bits(alpha, ratio, distinct, naming_bits(alphabet, distinct)) / tokens
