"""`estimate`: its options, the range of each value, and the warnings that go with it."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from lsazip.errors import InputError
from lsazip.estimation import species
from lsazip.estimation.methods import METHODS, Question, check_names, default_method
from lsazip.estimation.sample import BySymbol, Counts, Sample, given_counts
from lsazip.profile import MAX_TOKENS, Profile
from lsazip.shown import Shown

if TYPE_CHECKING:
    from lsazip.text.in_memory import InMemory

MAX_POWER = 1000
NATS_PER_UNIT = {"bits": math.log(2), "nats": 1.0}


@dataclass(frozen=True)
class Estimate(Shown):
    """`value` is `raw` moved into the range that the property can have."""

    property: str
    method: str
    value: float
    unit: str
    raw: float
    parameters: dict[str, float] = field(default_factory=dict)
    profile: ClassVar[Profile | None] = (
        None  # of the sample; no field, so `asdict` gives plain data
    )

    def __float__(self) -> float:
        return self.value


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
    counts: Counts | None = None,
    property: str = "entropy",
    method: str | None = None,
    *,
    text: InMemory | None = None,
    tokens: str | None = None,
    lowercase: bool = False,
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
    a pandas Series, or a `Profile`. In its place, `text` is a string, a list of tokens or a
    Series of documents, split as `tokens` and `lowercase` say. The properties are entropy, support,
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
    sample = Sample.of(given_counts("estimate", counts, text, tokens, lowercase), alphabet)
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
    result = Estimate(property, method, value, UNITS.get(property, unit), raw / scale, parameters)
    vars(result)["profile"] = sample.profile
    return result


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
