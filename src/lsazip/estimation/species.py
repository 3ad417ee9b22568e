"""Classical estimates of what a sample has missed, and of what more draws will bring."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable

import numpy as np

from lsazip.errors import InputError
from lsazip.profile import Floats, Profile

RARE = 10  # the most times that a rare symbol is seen, by the custom of ecologists
_LAST_TERM = 100  # where Efron and Thisted end their table of Shakespeare's words
_FEWEST_ON_A_CURVE = 3


def chao1(profile: Profile) -> float:
    """Chao's lower bound on the support, in its bias-corrected form."""
    singletons, doubletons = map(int, profile.size([1, 2]))
    return profile.distinct + singletons * (singletons - 1) / (2 * (doubletons + 1))


def chao1_classic(profile: Profile) -> float:
    """Chao (1984). With no doubletons it is the bias-corrected form."""
    singletons, doubletons = map(int, profile.size([1, 2]))
    return profile.distinct + singletons**2 / (2 * doubletons) if doubletons else chao1(profile)


def unseen_mass(profile: Profile) -> float:
    """Turing's estimate of the probability of all unseen symbols together."""
    return 0.0 if profile.alphabet == profile.distinct else int(profile.size(1)) / profile.tokens


def warn_if_filtered(profile: Profile) -> None:
    """Every estimate of what is unseen rests on the symbols seen once."""
    if profile.counts[0] > 1 and profile.alphabet != profile.distinct:
        warnings.warn(
            f"the sample has no singletons (its least count is {profile.counts[0]:,}), so rare "
            "symbols were probably filtered out: if so, every estimate of what is unseen is void",
            stacklevel=1,  # so that it shows once, however many estimates are made
        )


def unbiased_power_sum(profile: Profile, power: float) -> float:
    """The chance that `power` draws from the sample, without replacement, are all alike."""
    if power != int(power):
        raise InputError(f"the unbiased estimator needs a whole power, not {power}")
    if power > profile.tokens:
        raise InputError(f"the unbiased estimator needs at least {power:g} tokens")
    alike = profile.sizes.astype(float)
    for drawn in range(int(power)):
        alike *= np.maximum(profile.counts - drawn, 0) / (profile.tokens - drawn)
    return float(alike.sum())


def good_toulmin(profile: Profile, ratio: float, smoothing: str = "good-toulmin") -> float:
    """The number of new symbols in `ratio` times as many further draws.

    Past a ratio of 1 the series diverges, and is cut at a random term (Orlitsky,
    Suresh and Wu, 2016). Up to 1/2 its terms fade by themselves. In between, a common
    symbol would add or take away up to one new symbol, by the parity of its count.
    """
    counts, sizes = profile.counts, profile.sizes
    if ratio <= 1:
        if ratio > 0.5:
            sizes = np.where(counts <= _last_telling_count(profile), sizes, 0)
        return float(
            (np.where(counts % 2, 1.0, -1.0) * sizes * ratio ** counts.astype(float)).sum()
        )
    if ratio > math.log(profile.tokens):
        warnings.warn(
            f"{ratio:.3g} times as many further draws is beyond ln n = "
            f"{math.log(profile.tokens):.3g} times, the furthest that a sample can predict",
            stacklevel=2,
        )
    log_masses = TRUNCATIONS[smoothing](profile.tokens, ratio)
    log_tails = np.logaddexp.accumulate(log_masses[::-1])[::-1]
    counts = counts[counts < log_tails.size]
    terms = sizes[: counts.size] * np.exp(counts * math.log(ratio) + log_tails[counts])
    return float(np.where(counts % 2, terms, -terms).sum())


def _last_telling_count(profile: Profile) -> int:
    """Past the rare counts, the series goes on only while n_r is a curve and not stray symbols."""
    thin = profile.size(np.arange(1, _LAST_TERM + 1)) < _FEWEST_ON_A_CURVE
    return max(RARE, int(thin.argmax()) if thin.any() else _LAST_TERM)


def _binomial(tokens: int, ratio: float, base: int) -> Floats:
    trials = math.ceil(math.log(tokens * ratio**2 / (ratio - 1), base) / 2)
    odds = (base - 1) / ratio
    masses = [math.log(math.comb(trials, j)) + j * math.log(odds) for j in range(trials + 1)]
    return np.array([mass - trials * math.log1p(odds) for mass in masses])


def _poisson(tokens: int, ratio: float) -> Floats:
    mean = math.log(tokens * (ratio + 1) ** 2 / (ratio - 1)) / (2 * ratio)
    last = int(6 * ratio * mean) + 60  # the series' terms fall as (ratio mean)^j / j!
    return np.array([j * math.log(mean) - math.lgamma(j + 1) - mean for j in range(last)])


# The log probability that the series stops after 0, 1, 2, ... terms.
TRUNCATIONS: dict[str, Callable[[int, float], Floats]] = {
    "good-toulmin": lambda tokens, ratio: _binomial(tokens, ratio, base=3),
    "efron-thisted": lambda tokens, ratio: _binomial(tokens, ratio, base=2),
    "good-toulmin-poisson": _poisson,
}
