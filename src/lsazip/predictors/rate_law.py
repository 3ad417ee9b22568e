"""Estimates of how the symbols' Poisson rates are spread, from a profile alone.

A law is an array of shares on a grid of rates. Every sum here is sparse or
element-wise, never BLAS, so results do not depend on how many threads it has.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from lsazip.profile import Floats, Profile

STEP = 0.25  # of the grid: in ln(rate), and near a count in sqrt(rate), where Poisson's sd is 0.5
REACH = 12  # steps either side of a count beyond which a rate cannot have produced it
OUTLIERS = (
    0.01  # symbols for each unit of ln(rate) that every law allows, so no count is impossible
)
LOWER_EDGE = 3.0  # how sharply the power law ends at its least rate
SCORING_STEPS = 30
EM_STEPS = 50  # with momentum, worth about 300 plain steps
PULL = 0.3  # imagined symbols at each rate that hold the free law to the smooth one
TINY = 1e-300


class RateGrid:
    """Rates, and how likely each makes each of `counts`, which start at 0 and hold the profile's.

    Each count's likelihoods leave out a constant factor, restored in `log_evidence`.
    """

    def __init__(self, counts: NDArray[np.int64], profile: Profile) -> None:
        self.profile = profile
        self.counts = counts.astype(float)
        self.sizes = profile.size(counts).astype(float)
        self.alphabet = profile.distinct + profile.unseen
        roots = np.sqrt(self.counts)
        near = np.unique(np.round(roots / STEP)[:, None] + np.arange(-REACH, REACH + 1)) * STEP
        highest = math.log(max(profile.tokens, counts[-1]) + 20) + 2
        spread = np.exp(np.arange(-12 - math.log(self.alphabet), highest, STEP))
        self.rates = np.union1d(spread, near[near >= 2] ** 2)
        self.logs = np.log(self.rates)
        self.widths = np.gradient(self.logs)
        self.chance_seen = -np.expm1(-self.rates)
        self.outliers = OUTLIERS / self.alphabet * self.widths * (self.rates > 1)
        self.kernel = self._kernel(roots)

    def _kernel(self, roots: Floats) -> csr_array:
        positive = np.maximum(self.counts, 1)
        negligible = min(1, self.profile.tokens / self.alphabet) * np.exp(-16 / positive)
        least = np.maximum(np.maximum(roots - REACH * STEP, 0) ** 2, negligible) * (roots > 0)
        first = np.searchsorted(self.rates, least)
        lengths = np.searchsorted(self.rates, (roots + REACH * STEP + 0.5) ** 2) - first
        starts = np.append(0, np.cumsum(lengths))
        columns = np.arange(starts[-1]) + np.repeat(first - starts[:-1], lengths)
        # r ln(rate) - rate cancels badly at large counts, so it is taken relative to its peak.
        counts = np.repeat(positive, lengths)
        offsets = np.log(self.rates[columns] / counts)
        logs = counts * (offsets - np.expm1(offsets))
        logs[: lengths[0]] = -self.rates[: lengths[0]]
        return csr_array((np.exp(logs), columns, starts), shape=(roots.size, self.rates.size))

    def likelihoods(self, law: Floats) -> Floats:
        likelihoods: Floats = self.kernel @ law + TINY
        return likelihoods

    def log_evidence(self, law: Floats) -> float:
        """ln of the probability of the sequence, before any charge for the fitted parameters."""
        counts = self.counts[1:]
        left_out = float((self.sizes[1:] * counts * (np.log(counts) - 1)).sum())
        log_likelihood = float((self.sizes * np.log(self.likelihoods(law))).sum())
        return log_likelihood + left_out - math.lgamma(self.profile.tokens)

    def mean_rates(self, law: Floats) -> Floats:
        """The posterior mean rate of a symbol with each count."""
        return self.likelihoods(law * self.rates) / self.likelihoods(law)


class SmoothFit(NamedTuple):
    law: Floats
    log_likelihood: float
    occam_nats: float  # what its parameters cost, by Laplace's approximation


class _PowerLaw:
    """A power law between two soft edges, on as many of the symbols as the sample calls for.

    The parameters are the exponent and the logs of the edges. Zipf, geometric,
    Dirichlet and uniform targets all have rates that are spread about like this.
    """

    def __init__(self, grid: RateGrid, parameters: Floats) -> None:
        self.grid, self.parameters = grid, parameters
        exponent, lower, upper = parameters
        self.below = np.exp(np.minimum(LOWER_EDGE * (lower - grid.logs), 200))
        self.above = np.exp(np.minimum(grid.logs - upper, 200))
        logs = exponent * grid.logs - self.below - self.above
        self.shape = np.exp(logs - logs.max()) * grid.widths
        self.shape /= self.shape.sum()
        self.seen = float((self.shape * grid.chance_seen).sum())
        self.live = min(1.0, grid.profile.distinct / grid.alphabet / self.seen)
        self.law = self.live * self.shape + grid.outliers
        self.law[0] += 1 - self.live
        self.law /= self.law.sum()
        self.likelihoods = grid.likelihoods(self.law)
        self.log_likelihood = float((grid.sizes * np.log(self.likelihoods)).sum())

    def derivatives(self) -> tuple[Floats, Floats]:
        """The log likelihood's gradient, and its curvature as the scores estimate it."""
        grid = self.grid
        changes = np.stack([grid.logs, -LOWER_EDGE * self.below, self.above]) * self.shape
        # When the share of live symbols is free, it is the seen share that must stay fixed.
        fixed = grid.chance_seen / self.seen if self.live < 1 else 1.0
        changes -= (changes * fixed).sum(axis=1, keepdims=True) * self.shape
        scores = self.live * (grid.kernel @ changes.T).T / self.likelihoods
        if self.live < 1:
            scores[:, 0] = 0
        weighted = scores * grid.sizes
        return weighted.sum(axis=1), (weighted[:, None] * scores).sum(axis=2)


def fit_smooth(grid: RateGrid) -> SmoothFit:
    """The likeliest power law, searched for from a flat guess and from a steep one."""
    profile = grid.profile
    # If most seen symbols came often, a flat law has few unseen ones, whatever the alphabet.
    symbols = profile.distinct if profile.tokens > 3 * profile.distinct else grid.alphabet
    mean = profile.tokens / symbols
    variance = float((grid.sizes * grid.counts**2).sum()) / symbols - mean**2 - mean
    shape = mean**2 / max(variance, 0.01 * mean * min(mean, 1))
    flat = [shape, math.log(mean) - 3 - 3 / min(max(shape, 0.1), 1), math.log(mean / shape)]
    tail = min(max((float(profile.size(1)) + 0.5) / (profile.distinct + 1), 0.1), 0.9)
    seen_share = profile.distinct / grid.alphabet
    lower = min(math.log(seen_share) / tail, math.log(profile.tokens / grid.alphabet)) - 1
    steep = [-tail, lower, math.log(profile.counts[-1]) + 1]
    guesses = (_PowerLaw(grid, np.array(guess)) for guess in (flat, steep))
    worse, better = sorted(guesses, key=lambda guess: guess.log_likelihood)
    first = _climb(better, -math.inf)
    return max(first, _climb(worse, first.log_likelihood), key=lambda fit: fit.log_likelihood)


def _climb(current: _PowerLaw, to_beat: float) -> SmoothFit:
    """Levenberg and Marquardt's method. It gives up once its pace cannot bring it to `to_beat`."""
    damping = 0.1
    gradient, curvature = current.derivatives()
    for steps_left in reversed(range(SCORING_STEPS)):
        # How far each parameter may plausibly be from where it is.
        spans = np.array([0.3 + abs(current.parameters[0]), 5, 3])
        scaled = curvature * spans * spans[:, None]
        damping = max(damping, 1e-12 * scaled.trace())
        step = spans * np.linalg.solve(scaled + damping * np.eye(3), gradient * spans)
        trial = _PowerLaw(current.grid, current.parameters + step)
        gain = trial.log_likelihood - current.log_likelihood
        if gain > 0:
            current, damping = trial, max(damping / 5, 0.1)
        if abs(gain) < 0.02 or 0 < gain * min(steps_left, 3) < to_beat - current.log_likelihood:
            break
        if gain > 0:
            gradient, curvature = current.derivatives()
        else:
            damping *= 10
    occam_nats = np.log1p(np.abs(np.linalg.eigvalsh(scaled))).sum() / 2
    return SmoothFit(current.law, current.log_likelihood, float(occam_nats))


def fit_free(grid: RateGrid, smooth: Floats) -> Floats:
    """The law of any shape that is likeliest, held to `smooth` only where symbols are few.

    It is nonparametric maximum likelihood by EM, with a gamma prior on each
    rate's share, and with Nesterov's momentum in the logs of the shares.
    """
    transposed = grid.kernel.T
    anchor = smooth / (PULL + grid.alphabet * smooth)
    law = smooth
    previous = np.log(PULL + grid.alphabet * smooth)
    for step in range(EM_STEPS):
        current = np.log(PULL + law * (transposed @ (grid.sizes / grid.likelihoods(law))))
        law = anchor * np.exp(current + step / (step + 3) * (current - previous))
        law /= law.sum()
        previous = current
    return law
