"""Which methods estimate which property, and which of them is the default."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from lsazip.estimation import amplification, entropy, nsb, pml, polynomial, properties, species
from lsazip.estimation.rarefaction import rarefied
from lsazip.estimation.sample import BySymbol, Sample
from lsazip.profile import Profile


class Question(NamedTuple):
    """What a method may need. `argument` is the property's number of draws, or its power."""

    sample: Sample
    argument: float
    law: BySymbol | None
    t: float | None
    s0: float | None

    @property
    def profile(self) -> Profile:
        return self.sample.profile


Method: TypeAlias = Callable[[Question], float]


def _of_profile(estimator: Callable[[Profile], float]) -> Method:
    return lambda asked: estimator(asked.profile)


def _general(quantity: Callable[[Question], properties.Property]) -> dict[str, Method]:
    """The methods that serve any sum over symbols."""
    return {
        "plug-in": lambda asked: quantity(asked).plug_in(asked.profile),
        "amplification": lambda asked: amplification.amplified(
            quantity(asked), asked.profile, asked.t, asked.s0
        ),
        "pml": lambda asked: pml.pml_estimate(quantity(asked), asked.profile),
    }


def _new_symbols(smoothing: str, asked: Question) -> float:
    return species.good_toulmin(asked.profile, asked.argument / asked.profile.tokens, smoothing)


def _expected_types(smoothing: str, asked: Question) -> float:
    if asked.argument <= asked.profile.tokens:
        return rarefied(asked.profile, asked.argument)
    further = asked._replace(argument=asked.argument - asked.profile.tokens)
    return asked.profile.distinct + _new_symbols(smoothing, further)


def _l1(asked: Question) -> float:
    assert asked.law is not None
    counts, law = asked.sample.beside(asked.law)
    return amplification.amplified_l1(counts, law, asked.profile.tokens, asked.t, asked.s0)


def _kl(entropy_method: Method, asked: Question) -> float:
    """The cross-entropy, whose plug-in is unbiased, less any estimate of the entropy."""
    assert asked.law is not None
    counts, law = asked.sample.beside(asked.law)
    if not law.all():
        if counts[law == 0].any():
            return math.inf
        law = np.where(law == 0, 1, law)
    cross_entropy = -float(np.einsum("i,i", counts, np.log(law))) / asked.profile.tokens
    return cross_entropy - entropy_method(asked)


_ENTROPY_METHODS = {
    "chao-wang-jost": _of_profile(entropy.chao_wang_jost),
    "nsb": _of_profile(nsb.nsb),
    "miller-madow": _of_profile(entropy.miller_madow),
    "grassberger": _of_profile(entropy.grassberger),
    "chao-shen": _of_profile(entropy.chao_shen),
    "jvhw": _of_profile(polynomial.jvhw),
    "wu-yang": _of_profile(polynomial.wu_yang_entropy),
    **_general(lambda _: properties.Entropy()),
}

# The first method of a property is its default, but see `default_method`.
METHODS: dict[str, dict[str, Method]] = {
    "entropy": _ENTROPY_METHODS,
    "support": {
        "chao1": _of_profile(species.chao1),
        "chao1-classic": _of_profile(species.chao1_classic),
        "wu-yang": _of_profile(polynomial.wu_yang_support),
        **_general(lambda _: properties.Support()),
    },
    "sample-coverage": {
        "good-turing": lambda asked: 1 - species.unseen_mass(asked.profile),
        "plug-in": lambda _: 1.0,
    },
    "expected-types": {
        **{name: partial(_expected_types, name) for name in species.TRUNCATIONS},
        **_general(lambda asked: properties.ExpectedTypes(asked.argument)),
    },
    "new-symbols": {name: partial(_new_symbols, name) for name in species.TRUNCATIONS},
    "power-sum": {
        "unbiased": lambda asked: species.unbiased_power_sum(asked.profile, asked.argument),
        **_general(lambda asked: properties.PowerSum(asked.argument)),
    },
    "uniformity": _general(lambda asked: properties.Uniformity(1 / asked.profile.known_alphabet)),
    "l1": {"amplification": _l1, "plug-in": lambda asked: _l1(asked._replace(s0=0))},
    "kl": {name: partial(_kl, method) for name, method in _ENTROPY_METHODS.items()},
}


def check_names(property: str, method: str | None) -> None:
    """Raise ValueError, with the choices, unless `method` estimates `property`."""
    if property not in METHODS:
        raise ValueError(f"unknown property {property!r}: choose from {', '.join(METHODS)}")
    if method is not None and method not in METHODS[property]:
        choices = ", ".join(METHODS[property])
        raise ValueError(f"{method!r} does not estimate {property}: choose from {choices}")


def default_method(property: str, asked: Question) -> str:
    if property == "entropy" and asked.profile.alphabet is not None:
        return "nsb"
    if property == "power-sum" and (asked.argument % 1 or asked.argument > asked.profile.tokens):
        return "amplification"
    return "amplification" if property == "uniformity" else next(iter(METHODS[property]))
