"""What a simulation measures on one sample. All of it is in bits."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lsazip.predictors.codelengths import codelength
from lsazip.predictors.factory import predictor
from lsazip.predictors.from_profile import probabilities, profile_bits
from lsazip.predictors.lsa import depth_bits
from lsazip.predictors.rule import Rule
from lsazip.profile import Floats
from lsazip.simulation.sampling import Draw
from lsazip.simulation.scaling_law import naming_bits

RuleSpec = str | Rule


def regret_outcomes(
    predictors: Sequence[RuleSpec], depths: Sequence[int], drawn: Draw, random: np.random.Generator
) -> list[float]:
    """K, log2 C(d, K), the sampling noise, then the regret of each predictor and of each depth.

    Regret is taken against the sample's own true codelength, which has the
    entropy as its mean. The sampling noise is the difference between the two.
    """
    profile = drawn.profile
    tokens, alphabet = profile.tokens, profile.known_alphabet
    ids = None
    bits = []
    for spec in predictors:
        cost = profile_bits(spec, profile)
        if cost is None:
            ids = drawn.sequence(random) if ids is None else ids
            cost = codelength(ids, predictor(spec, alphabet))
        bits.append(cost)
    if depths:
        bits.extend(depth_bits(profile, depths).tolist())
    return [
        profile.distinct,
        naming_bits(alphabet, profile.distinct),
        drawn.true_bits / tokens - drawn.entropy,
        *((cost - drawn.true_bits) / tokens for cost in bits),
    ]


def loss_outcomes(
    predictors: Sequence[RuleSpec], drawn: Draw, random: np.random.Generator
) -> list[float]:
    """D(target || next prediction): the oracle's, then each predictor's."""
    sizes = np.append(drawn.profile.unseen, drawn.profile.sizes)
    occurs = (sizes > 0) & (drawn.masses > 0)
    masses = drawn.masses[occurs]

    def loss(prediction: Floats) -> float:
        return max(0.0, -float((masses * np.log2(prediction)).sum()) - drawn.entropy)

    predictions = (probabilities(spec, drawn.profile)[occurs] for spec in predictors)
    return [loss(masses / sizes[occurs]), *map(loss, predictions)]


def posterior_outcomes(
    depths: Sequence[int], drawn: Draw, random: np.random.Generator
) -> list[float]:
    """The probability of each depth given the sample, when all were equally likely."""
    bits = depth_bits(drawn.profile, depths)
    weights = np.exp2(bits.min() - bits)
    return list(weights / weights.sum())
