"""`estimate`: which methods serve which property, their defaults, and the range of each value."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from lsazip.errors import InputError
from lsazip.estimation import amplification, entropy, nsb, pml, polynomial, properties, species
from lsazip.estimation.rarefaction import rarefied
from lsazip.estimation.sample import BySymbol, Counts, Sample
from lsazip.profile import MAX_TOKENS, Profile

MAX_POWER = 1000
NATS_PER_UNIT = {"bits": math.log(2), "nats": 1.0}


@dataclass(frozen=True)
class Estimate:
    """`value` is `raw` moved into the range that the property can have."""

    property: str
    method: str
    value: float
    unit: str
    raw: float
    parameters: dict[str, float] = field(default_factory=dict)

    def __float__(self) -> float:
        return self.value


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

    @property
    def alphabet(self) -> int:
        return self.profile.unseen + self.profile.distinct


Method: TypeAlias = Callable[[Question], float]


def _of_profile(estimator: Callable[[Profile], float]) -> Method:
    return lambda asked: estimator(asked.profile)


def _general(target: Callable[[Question], properties.Property]) -> dict[str, Method]:
    """The methods that serve any sum over symbols."""
    return {
        "plug-in": lambda asked: target(asked).plug_in(asked.profile),
        "amplification": lambda asked: amplification.amplified(
            target(asked), asked.profile, asked.t, asked.s0
        ),
        "pml": lambda asked: pml.pml_estimate(target(asked), asked.profile),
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
    "uniformity": _general(lambda asked: properties.Uniformity(1 / asked.alphabet)),
    "l1": {"amplification": _l1, "plug-in": lambda asked: _l1(asked._replace(s0=0))},
    "kl": {name: partial(_kl, method) for name, method in _ENTROPY_METHODS.items()},
}
UNITS = {
    "support": "symbols",
    "sample-coverage": "probability",
    "expected-types": "symbols",
    "new-symbols": "symbols",
    "power-sum": "number",
    "uniformity": "distance",
    "l1": "distance",
}
# The option that completes a property.
OPTION_OF = {
    "expected-types": "draws",
    "new-symbols": "more_draws",
    "power-sum": "power",
    "l1": "law",
    "kl": "law",
}


def estimate(
    counts: Counts,
    property: str = "entropy",
    method: str | None = None,
    *,
    alphabet: int | None = None,
    unit: str = "bits",
    draws: float | None = None,
    more_draws: float | None = None,
    power: float | None = None,
    law: BySymbol | None = None,
    t: float | None = None,
    s0: float | None = None,
) -> Estimate:
    """Estimate a property of the source from which `counts` were drawn independently.

    `counts` is an array with one count for each symbol, a Counter or other mapping,
    a pandas Series, or a `Profile`. The properties are entropy, support,
    sample-coverage, expected-types (in `draws`; by default twice the sample),
    new-symbols (in `more_draws`; by default as many again), power-sum (of `power`;
    by default 2), uniformity, and l1 and kl (to `law`). `unit` is that of entropy
    and kl, and `t` and `s0` tune amplification.

    >>> round(estimate([8, 4, 2, 1, 1], method="plug-in").value, 3)
    1.875
    """
    check_names(property, method)
    if unit not in NATS_PER_UNIT:
        raise ValueError(f"the unit must be bits or nats, not {unit!r}")
    options = {"draws": draws, "more_draws": more_draws, "power": power, "law": law}
    for name, given in options.items():
        if given is not None and OPTION_OF.get(property) != name:
            raise ValueError(f"--{name.replace('_', '-')} does not apply to {property}")
    if law is None and OPTION_OF.get(property) == "law":
        raise ValueError(f"{property} needs a law to compare with: give --law")
    sample = Sample.of(counts, alphabet)
    parameters = _parameters(property, sample.profile.tokens, draws, more_draws, power)
    asked = Question(sample, next(iter(parameters.values()), 0.0), law, t, s0)
    method = method or default_method(property, asked)
    if method != "amplification" and (t is not None or s0 is not None):
        raise ValueError(f"t and s0 apply to amplification, not to {method}")
    raw = float(METHODS[property][method](asked))
    if math.isnan(raw):
        raise InputError(f"{method} has no value on these counts: choose another method")
    low, high = _range(property, method, asked)
    _warn_if_unsound(property, method, asked, raw > high)
    scale = 1.0 if property in UNITS else NATS_PER_UNIT[unit]
    value = min(max(low, raw), high) / scale
    return Estimate(property, method, value, UNITS.get(property, unit), raw / scale, parameters)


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


def _parameters(
    property: str, tokens: int, draws: float | None, more_draws: float | None, power: float | None
) -> dict[str, float]:
    """The number that completes `property`, under its option's name."""
    if draws is not None and not 0 < draws <= MAX_TOKENS:
        raise ValueError(f"the number of draws must be above 0 and at most 2^53, not {draws}")
    if more_draws is not None and not 0 <= more_draws <= MAX_TOKENS:
        raise ValueError(f"the number of further draws must be from 0 to 2^53, not {more_draws}")
    if power is not None and not 0 < power <= MAX_POWER:
        raise ValueError(f"the power must be above 0 and at most {MAX_POWER:,}, not {power}")
    values = {
        "draws": 2 * tokens if draws is None else draws,
        "more_draws": tokens if more_draws is None else more_draws,
        "power": 2 if power is None else power,
    }
    return {name: float(value) for name, value in values.items() if name == OPTION_OF.get(property)}


def _range(property: str, method: str, asked: Question) -> tuple[float, float]:
    seen, argument = float(asked.profile.distinct), asked.argument
    alphabet = float(asked.profile.alphabet or math.inf)
    further = argument - asked.profile.tokens
    match property:
        case "entropy":
            return 0.0, math.log(alphabet)
        case "support":
            return seen, alphabet
        case "expected-types" if method in species.TRUNCATIONS and further >= 0:
            return seen, min(seen + further, alphabet)
        case "expected-types":
            return 0.0, min(argument, alphabet)
        case "new-symbols":
            return 0.0, min(argument, alphabet - seen)
        case "power-sum":
            flattest = alphabet ** (1 - argument)
            return min(flattest, 1.0), max(flattest, 1.0)
        case "uniformity" | "l1":
            return 0.0, 2.0
    return 0.0, math.inf


def _warn_if_unsound(property: str, method: str, asked: Question, too_high: bool) -> None:
    warn, profile = partial(warnings.warn, stacklevel=3), asked.profile
    interpolates = property == "expected-types" and asked.argument <= profile.tokens
    if method not in ("plug-in", "unbiased") and not interpolates:
        species.warn_if_filtered(profile)
    if property in ("entropy", "support") and profile.distinct == profile.tokens:
        warn("every symbol was seen once, so the sample sets no upper bound on entropy or support")
    if (property, method) == ("entropy", "wu-yang") and too_high:
        warn("wu-yang exceeds the entropy of the uniform law: the alphabet is too generous for it")
    saturated = profile.tokens > (profile.alphabet or math.inf)
    if (property, method) == ("support", "amplification") and saturated:
        warn("with more draws than symbols, amplification is a poor estimate of the support")
