"""Entropy estimators that need no alphabet, in nats."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import digamma

from lsazip.estimation.properties import Entropy
from lsazip.profile import Profile


def miller_madow(profile: Profile) -> float:
    """The plug-in, with its first-order bias removed."""
    return Entropy().plug_in(profile) + (profile.distinct - 1) / (2 * profile.tokens)


def grassberger(profile: Profile) -> float:
    """Grassberger's estimator of 2003."""
    counts = profile.counts
    signs = 1 - 2 * (counts % 2)
    logs = digamma(counts) + signs * (digamma((counts + 1) / 2) - digamma(counts / 2)) / 2
    return math.log(profile.tokens) - float((profile.sizes * counts * logs).sum()) / profile.tokens


def chao_shen(profile: Profile) -> float:
    """Chao and Shen (2003): each term over the chance that its symbol is seen at all."""
    tokens = profile.tokens
    coverage = 1 - min(int(profile.size(1)), tokens - 1) / tokens
    shares = coverage * profile.counts / tokens
    if shares[-1] >= 1:
        return 0.0
    seen = -np.expm1(tokens * np.log1p(-shares))
    return float((profile.sizes * Entropy().terms(shares) / seen).sum())


def chao_wang_jost(profile: Profile) -> float:
    """Chao, Wang and Jost (2013): an unbiased part, and a tail from the singletons."""
    tokens, counts = profile.tokens, profile.counts
    singletons, doubletons = map(int, profile.size([1, 2]))
    seen = float((profile.sizes * counts * (digamma(tokens) - digamma(counts))).sum()) / tokens
    if not singletons:
        return seen
    if doubletons:
        rate = 2 * doubletons / ((tokens - 1) * singletons + 2 * doubletons)
    else:
        rate = 2 / ((tokens - 1) * (singletons - 1) + 2)
    return seen + singletons / tokens * _geometric_tail(rate, tokens)


def _geometric_tail(rate: float, tokens: int) -> float:
    """The sum over j >= 1 of (1 - rate)^j / (tokens - 1 + j).

    The series needs about 1/rate terms and its closed form cancels, so this is
    its integral, by the trapezoid rule on a logarithmic axis.
    """
    step = 0.2
    w = np.exp(np.arange(min(math.log(tokens * rate), 0) - 40, 4, step))
    heights = w * np.exp(-w) / (rate - (1 - rate) * np.expm1(-w / tokens))
    return (1 - rate) / tokens * step * float(heights.sum())
