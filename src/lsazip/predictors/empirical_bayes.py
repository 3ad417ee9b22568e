"""A rule that learns its prior from the sample, and falls back on the LSA's where that fits."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from lsazip.predictors.lsa import Mixture
from lsazip.predictors.packing import pack_profile
from lsazip.predictors.rate_law import RateGrid, fit_free, fit_smooth
from lsazip.predictors.rule import Rule
from lsazip.profile import Floats, Profile

# The LSA's depths and their prior. Laplace gets half: it is the best rule there is for a target
# drawn uniformly from the simplex, and a small sample cannot tell that from a fitted law.
_DEEPER = (2, 3, 4, 6, 8, 11, 16, 22, 32, 45, 64, 90, 128)
DEPTH_PRIOR = {1: 0.5, **dict.fromkeys(_DEEPER, 0.5 / len(_DEEPER))}
FITTING_NATS = 2.0  # the charge for each level of fitting, beyond what its parameters cost
NEGLIGIBLE_NATS = 12.0
FEW_CLASSES = 100  # with more different counts, a fit's noise is too small for the LSA to help


class EmpiricalBayes(Rule):
    """Predicts with the posterior mean of a symbol's Poisson rate.

    The prior on rates is a fitted power law, a fitted law of any shape, or one
    of the LSA's. Their predictions are averaged by how well each explains the sample.
    """

    name = "empirical-bayes"

    def weights(self, counts: NDArray[np.int64], profile: Profile) -> Floats:
        if profile.tokens == 0:
            return np.ones(counts.shape)
        known = np.union1d(counts, np.append(0, profile.counts))
        grid = RateGrid(known, profile)
        experts = _fitted_experts(grid)
        if profile.counts.size <= FEW_CLASSES:
            experts += _lsa_experts(known, profile, max(evidence for evidence, _ in experts))
        best = max(evidence for evidence, _ in experts)
        blend = np.zeros(known.size)
        for evidence, prediction in experts:
            blend += math.exp(evidence - best) * prediction / (prediction * grid.sizes).sum()
        return blend[np.searchsorted(known, counts)]


def _fitted_experts(grid: RateGrid) -> list[tuple[float, Floats]]:
    """The log evidence and the prediction of each fitted law."""
    smooth = fit_smooth(grid)
    free = fit_free(grid, smooth.law)
    smooth_charge = FITTING_NATS + smooth.occam_nats
    # Where the power law is right, the free law still gains about half this much from noise.
    free_charge = smooth_charge + FITTING_NATS + math.sqrt(grid.profile.counts.size)
    return [
        (grid.log_evidence(law) - charge, grid.mean_rates(law))
        for law, charge in [(smooth.law, smooth_charge), (free, free_charge)]
    ]


def _lsa_experts(
    counts: NDArray[np.int64], profile: Profile, to_beat: float
) -> list[tuple[float, Floats]]:
    """The same for each depth whose evidence comes near `to_beat`."""
    alphabet, packed = Mixture.for_profile("lsa", profile).alphabet, pack_profile(profile)
    experts = []
    for depth, prior in DEPTH_PRIOR.items():
        single = Mixture(alphabet, depth, depth)
        evidence = math.log(prior) - single.evaluate(packed).bits * math.log(2)
        if evidence > to_beat - NEGLIGIBLE_NATS:
            prediction = single.evaluate(packed, counts.tolist()).probabilities
            experts.append((evidence, np.array(prediction)))
    return experts
