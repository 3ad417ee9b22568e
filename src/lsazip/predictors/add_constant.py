"""The codelength of Laplace's rule and its kin, which has a formula."""

from __future__ import annotations

import math

from lsazip.gamma import log_rising
from lsazip.predictors.frozen.entry import name_of
from lsazip.predictors.frozen.rules import RULES
from lsazip.profile import Profile


def profile_bits(spec: str, profile: Profile) -> float:
    beta = RULES[name_of(spec)].arguments(spec)["beta"]
    classes = zip(profile.counts.tolist(), profile.sizes.tolist(), strict=True)
    nats = log_rising(beta * profile.known_alphabet, profile.tokens) - math.fsum(
        size * log_rising(beta, count) for count, size in classes
    )
    return max(0.0, nats / math.log(2))
