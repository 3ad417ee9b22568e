"""Data amplification (Hao, Orlitsky, Suresh and Wu, 2018).

From n draws it aims at the value that the plug-in would have on t times as
many. A symbol seen v <= s0 times adds the mean of f(U / (n t)) over
U ~ "Binomial(v, t)". As t > 1 those weights alternate in sign, and v log10(2t - 1)
digits cancel, so the sums are taken in decimal and rounded once.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from decimal import Context, Decimal, localcontext
from functools import lru_cache
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.errors import InputError, LimitError
from lsazip.estimation.properties import Property, Uniformity
from lsazip.profile import Floats, Profile, whole_numbers

MAX_FACTOR = 1000
MAX_THRESHOLD = 200
MAX_PRINTED_COUNT = 500
_SHRINK = 1.5
_CHUNK = 1 << 15


def tuning(
    kind: type[Property], tokens: float, t: float | None = None, s0: float | None = None
) -> tuple[float, int]:
    """The factor t and the threshold s0: those given, or the property's defaults."""
    scale, exponent, threshold = kind.default_tuning
    log_tokens = math.log(max(tokens, 1))
    t = scale * log_tokens**exponent + 1 if t is None else t
    s0 = threshold * log_tokens**0.2 if s0 is None else s0
    if not 1 <= t <= MAX_FACTOR:
        raise ValueError(f"t must be from 1 to {MAX_FACTOR:,}, not {t}")
    if not 0 <= s0 <= MAX_THRESHOLD:
        raise ValueError(f"s0 must be from 0 to {MAX_THRESHOLD}, not {s0}")
    return float(t), int(s0)


def amplified(
    quantity: Property, profile: Profile, t: float | None = None, s0: float | None = None
) -> float:
    """The working estimator: the whole sample is used once, and t shrinks as the count rises."""
    tokens = profile.tokens
    t, s0 = tuning(type(quantity), tokens, t, s0)
    terms = quantity.terms(profile.counts / tokens)
    for row, count in enumerate(profile.counts[profile.counts <= s0].tolist()):
        terms[row] = coefficient(quantity, tokens, count, _shrunk(t, count))
    return quantity.offset + float((profile.sizes * terms).sum())


@lru_cache(maxsize=4096)
def coefficient(quantity: Property, tokens: float, count: int, t: float) -> float:
    """What one symbol seen `count` times adds to the estimate."""
    with _precision(count, t) as context:
        terms = (_amplified_term(quantity, u, tokens, t, context.prec) for u in range(1, count + 1))
        return float(sum(w * term for w, term in zip(_weights(count, t), terms, strict=True)))


def amplified_l1(
    counts: NDArray[np.int64], law: Floats, tokens: int, t: float | None, s0: float | None
) -> float:
    """The working estimator of the L1 distance to `law`. With s0 = 0 it is the plug-in.

    As |p - q| - q = p - 2 min(p, q), the distance is 2 less twice the overlap. For
    each count, a symbol's overlap is a piecewise linear function of its q, so the
    work for each symbol is a look-up.
    """
    t, s0 = tuning(Uniformity, tokens, t, s0)
    width = s0 + 2
    knots_per_unit = np.zeros(width)
    levels, slopes = np.zeros((2, width, width))
    for count in range(1, s0 + 1):
        shrunk = _shrunk(t, count)
        knots_per_unit[count] = tokens * shrunk
        with _precision(count, shrunk):
            weights = list(_weights(count, shrunk))
            below = accumulate(u * w for u, w in enumerate(weights, 1))
            levels[count, 1 : count + 1] = [float(x) / (tokens * shrunk) for x in below]
            slopes[count, :count] = [float(x) for x in accumulate(reversed(weights))][::-1]
    overlap = 0.0
    for start in range(0, counts.size, _CHUNK):  # pieces that stay in the cache
        seen, q = counts[start : start + _CHUNK], law[start : start + _CHUNK]
        large = np.flatnonzero(seen > s0)
        overlap += np.minimum(seen[large] / tokens, q[large]).sum()
        rows = np.minimum(seen, s0 + 1)
        cells = rows * width + np.minimum((q * knots_per_unit[rows]).astype(np.int64), rows)
        overlap += (levels.ravel()[cells] + slopes.ravel()[cells] * q).sum()
    return 2 - 2 * overlap


def as_printed(
    quantity: Property,
    counts: ArrayLike,
    second_counts: ArrayLike | None = None,
    *,
    mean_tokens: float | None = None,
    t: float | None = None,
    s0: float | None = None,
    seed: int | None = None,
) -> float:
    """The paper's two-sample estimator, for study: it is unstable for t > 2.

    Give two independent samples of Poisson(`mean_tokens`) draws each, or one
    sample and a `seed` with which to split it by a fair coin for each draw.
    """
    first = whole_numbers(counts)
    if second_counts is not None:
        second = whole_numbers(second_counts)
    elif seed is not None:
        second = np.random.default_rng(seed).binomial(first, 0.5)
        first = first - second
    else:
        raise ValueError("give second_counts, or a seed with which to split the sample")
    if first.size != second.size:
        raise InputError("the two samples must list the same symbols")
    if not first.any():
        raise InputError("the sample is empty: no symbol has a count above 0")
    if mean_tokens is None:
        mean_tokens = (first.sum(dtype=float) + second.sum(dtype=float)) / 2
    if not 0 < mean_tokens < math.inf:
        raise ValueError(f"mean_tokens must be positive, not {mean_tokens}")
    t, s0 = tuning(type(quantity), mean_tokens, t, s0)
    if t > 2:
        warnings.warn(f"the printed estimator is unstable for t > 2, and t = {t:.3g}", stacklevel=2)
    rare = Profile.from_counts(first[second <= s0])
    if rare.distinct and rare.counts[-1] > MAX_PRINTED_COUNT:
        raise LimitError(
            f"a symbol that is rare in the second sample has a count above {MAX_PRINTED_COUNT} "
            "in the first: they are not from one source"
        )
    value = quantity.offset + float(
        quantity.terms(first[(second > s0) & (first > 0)] / mean_tokens).sum()
    )
    for count, size in zip(rare.counts.tolist(), rare.sizes.tolist(), strict=True):
        value += size * printed_coefficient(quantity, mean_tokens, count, t, s0)
    if not math.isfinite(value):
        raise InputError("the printed estimator overflows on these counts: lower t")
    return value


def printed_coefficient(quantity: Property, tokens: float, count: int, t: float, s0: int) -> float:
    """`coefficient` with the paper's truncation, and its damping by a Poisson tail."""
    last = min(count, math.floor(2 * s0 * t + 2 * s0 - 1))
    with _precision(count, t):
        rate = 10 * s0 * (Decimal(t) + 1)
        masses = accumulate(
            range(1, 2 * count + 1), lambda mass, j: mass * rate / j, initial=(-rate).exp()
        )
        tails = [1 - below for below in accumulate(masses)]
        total = Decimal(0)
        for u, weight in zip(range(1, last + 1), _weights(count, t), strict=False):
            share = min(Decimal(1), u / (Decimal(tokens) * Decimal(t)))
            total += weight * quantity.exact_term(share) * tails[count + u]
        return float(total)


def _shrunk(t: float, count: int) -> float:
    return max(t / _SHRINK ** (count - 1), min(t, _SHRINK))


def _precision(count: int, t: float) -> AbstractContextManager[Context]:
    lost = count * math.log10(2 * t - 1)
    # In steps of 20 digits, so that neighbouring counts share their cached terms.
    return localcontext(Context(prec=30 + 20 * math.ceil(lost / 20)))


def _weights(count: int, t: float) -> Iterator[Decimal]:
    """C(v, u) t^u (1 - t)^(v - u) for u from 1 to v."""
    rate = Decimal(t)
    for u in range(1, count):
        yield math.comb(count, u) * rate**u * (1 - rate) ** (count - u)
    yield rate**count


@lru_cache(maxsize=4096)
def _amplified_term(quantity: Property, u: int, tokens: float, t: float, digits: int) -> Decimal:
    with localcontext(Context(prec=digits)):
        return quantity.exact_term(u / (Decimal(tokens) * Decimal(t)))
