"""Minimax estimators, which treat rare symbols through a polynomial. Entropy is in nats.

The constants are those of the authors' own programs.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Context, Decimal, localcontext

import numpy as np
from numpy.polynomial import Chebyshev

from lsazip.errors import InputError
from lsazip.estimation.properties import Entropy
from lsazip.estimation.remez import DIGITS, best_polynomial
from lsazip.profile import Floats, Profile


def wu_yang_entropy(profile: Profile) -> float:
    """Wu and Yang (2016). Every unseen symbol adds to it, so the alphabet must be tight."""
    tokens, alphabet = profile.tokens, profile.known_alphabet
    if alphabet < 2:
        raise InputError("wu-yang needs an alphabet of at least 2")
    degree, width = int(1.6 * math.log(alphabet)), 3.5 * math.log(alphabet)
    rare = profile.counts[profile.counts <= degree].tolist()
    sums = _unbiased_polynomial([0, *rare], width, [1] * degree)
    terms = _corrected_terms(profile)
    terms[: len(rare)] = (width * sums[1:] + np.array(rare) * math.log(tokens / width)) / tokens
    unseen = profile.unseen * width * float(sums[0]) / tokens
    return max(0.0, unseen + float((profile.sizes * terms).sum()))


def jvhw(profile: Profile) -> float:
    """Jiao, Venkat, Han and Weissman (2015)."""
    tokens, singletons = profile.tokens, int(profile.size(1))
    degree = min(4 + math.ceil(1.2 * math.log(tokens)), 22)
    terms = _corrected_terms(profile)
    if singletons and tokens >= degree:
        width = _jvhw_width(tokens, singletons)
        shares = profile.counts / tokens
        shares = shares[shares < width]
        rare = slice(shares.size)
        falling = range(tokens, tokens - degree, -1)
        sums = _unbiased_polynomial(profile.counts[rare].tolist(), width, falling)
        blend = np.maximum(2 * shares / width - 1, 0)
        polynomial = width * sums - shares * math.log(width)
        terms[rare] = np.maximum(blend * terms[rare] + (1 - blend) * polynomial, 0)
    return float((profile.sizes * terms).sum())


def wu_yang_support(profile: Profile) -> float:
    """Wu and Yang (2019), for a law in which no probability lies between 0 and 1/alphabet."""
    alphabet = profile.known_alphabet
    degree, right = int(0.45 * math.log(alphabet)), 0.5 * math.log(alphabet)
    left = profile.tokens / alphabet
    if left >= right or not degree:
        return float(profile.distinct)
    chebyshev = Chebyshev.basis(degree)
    origin = -(right + left) / (right - left)
    corrections = [
        size * (2 / (right - left)) ** count * chebyshev.deriv(count)(origin) / chebyshev(origin)
        for count, size in enumerate(profile.size(np.arange(1, degree + 1)).tolist(), 1)
    ]
    return profile.distinct - math.fsum(corrections)


def _corrected_terms(profile: Profile) -> Floats:
    return Entropy().terms(profile.counts / profile.tokens) + 1 / (2 * profile.tokens)


def _jvhw_width(tokens: int, singletons: int) -> float:
    """The probability below which the polynomial takes over."""
    z, log_tokens = math.log(tokens / singletons), math.log(tokens)
    if tokens < 200 or z > 1.5:
        scale = 0.3303 * z + 0.4679
    else:
        scale = -0.530556484842359 * z * z + 1.09787328176926 * z + 0.184831781602259
    return 4 * max(scale, 1 / (1.9 * log_tokens)) * log_tokens / tokens


def _unbiased_polynomial(counts: Sequence[int], width: float, sizes: Sequence[int]) -> Floats:
    """For each count v, the best polynomial with an unbiased estimate in place of each power.

    That of the j-th power is the product over i < j of (v - i) / (width sizes[i]).
    """
    powers = best_polynomial(len(sizes))
    sums = []
    with localcontext(Context(prec=DIGITS)):
        factors = [1 / (Decimal(width) * size) for size in sizes]
        for count in counts:
            total = powers[-1]
            for j in reversed(range(len(sizes))):
                total = powers[j] + total * (count - j) * factors[j]
            sums.append(float(total))
    return np.array(sums)
