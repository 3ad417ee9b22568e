"""What an order-0 predictor says, given only a profile with its alphabet."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import LimitError
from lsazip.gamma import log_rising
from lsazip.models import registry
from lsazip.models.factory import predictor, python_rule
from lsazip.models.lsa import Mixture
from lsazip.models.packing import pack_profile
from lsazip.models.rule import Rule, checked_weights
from lsazip.profile import Profile

_MAX_LISTED = 20_000_000  # a compiled rule works on a table that lists every symbol


def probabilities(spec: str | Rule, profile: Profile) -> NDArray[np.float64]:
    """The probability of one unseen symbol (0 if there is none), then of one with each count."""
    counts = np.append(0, profile.counts)
    sizes = np.append(profile.unseen, profile.sizes)
    if profile.tokens == 0:
        weights = np.ones(1)
    elif (rule := python_rule(spec)) is not None:
        weights = checked_weights(rule, counts, profile)
    elif registry.name_of(str(spec)) == "lsa":
        mixture = Mixture.for_profile(str(spec), profile)
        weights = np.array(mixture.evaluate(pack_profile(profile), counts.tolist()).probabilities)
    elif registry.name_of(str(spec)) == "mix":
        raise ValueError("mix does not predict from counts alone")
    elif profile.distinct > _MAX_LISTED:
        raise LimitError(f"{spec} is limited to profiles of {_MAX_LISTED:,} different symbols")
    else:
        model = predictor(spec, profile.alphabet, counts=np.repeat(profile.counts, profile.sizes))
        listed = model._next_token()
        weights = np.append(listed.other, listed.probabilities[np.cumsum(profile.sizes) - 1])
    shares: NDArray[np.float64] = np.where(sizes > 0, weights, 0) / (weights * sizes).sum()
    return shares


def profile_bits(spec: str | Rule, profile: Profile) -> float | None:
    """The codelength, or None if it depends on the order of the tokens."""
    if isinstance(spec, Rule) or not registry.is_built_in(spec):
        return None
    name = registry.name_of(spec)
    if name == "lsa":
        return Mixture.for_profile(spec, profile).evaluate(pack_profile(profile)).bits
    beta = {**registry.ENTRIES[name].fixed, **registry.options_of(spec)}.get("beta")
    if beta is None:
        return None
    classes = zip(profile.counts.tolist(), profile.sizes.tolist(), strict=True)
    nats = log_rising(beta * profile.known_alphabet, profile.tokens) - math.fsum(
        size * log_rising(beta, count) for count, size in classes
    )
    return max(0.0, nats / math.log(2))
