"""Wire names that spell out a model, such as `lsa:depth=22 order=2 contexts=chain`.

This grammar is part of the format, so it shares nothing with the command line's. Each model has
one spelling, and its limits here never shrink.
"""

from __future__ import annotations

import re
from functools import lru_cache

from lsazip.codecs.codec import Codec
from lsazip.codecs.counted import Counted
from lsazip.codecs.mix import FastMix, Mix
from lsazip.models.settings import Settings

_WHOLE = r"(?:0|[1-9][0-9]{0,9})"
_NAME = re.compile(
    rf"""
    (?P<predictor>
        mix (?: :effort=fast )? (?! [ ]order )
      | laplace | kt | braess-sauer | ristad | good-turing | absolute-discount
      | add:beta=(?P<beta> [0-9]+ (?: \.[0-9]+ )? (?: e-[0-9]+ )? )
      | lsa
        (?: :depth=(?P<depth>{_WHOLE})
          | (?: :max-depth=(?P<deepest>{_WHOLE}) )?
            (?: (?(deepest) , | : ) min-depth=(?P<shallowest>{_WHOLE}) )? )
        (?: (?: (?<=[0-9]) , | (?<=lsa) : ) pooling=off )?
    )
    (?: [ ]order=(?P<order>[1-8])
        [ ]contexts=(?P<contexts> chain | all
            | (?<=order=1[ ]contexts=) (?: top:(?P<top>{_WHOLE}) | online:(?P<online>{_WHOLE}) ) )
    )?
    (?: [ ]alphabet=(?P<alphabet>{_WHOLE}) )?
    """,
    re.VERBOSE,
)
_RANGES = {
    "beta": (1e-12, 1e12),
    "depth": (0, 200),
    "deepest": (0, 200),
    "shallowest": (0, 200),
    "top": (1, 10**6),
    "online": (1, 10**9),
    "alphabet": (1, 2**32),
}
_WITHOUT_COUNTS = {"mix": Mix, "mix:effort=fast": FastMix}  # an alphabet means nothing to these


def spell(settings: Settings) -> str:
    """The wire name of a model, if it has one: `spelled_codec` is the judge of that."""
    options = settings._asdict()
    predictor = options.pop("predictor")
    return " ".join([predictor, *(f"{key}={value}" for key, value in options.items() if value)])


@lru_cache(maxsize=64)
def spelled_codec(name: str) -> Codec | None:
    parts = _NAME.fullmatch(name)
    if parts is None or not _are_possible(parts):
        return None
    if kind := _WITHOUT_COUNTS.get(parts["predictor"]):
        return kind(name)
    order, alphabet = int(parts["order"] or 0), int(parts["alphabet"] or 0) or None
    return Counted(name, Settings(parts["predictor"], order, parts["contexts"], alphabet))


def _are_possible(parts: re.Match[str]) -> bool:
    numbers = {key: float(parts[key]) for key in _RANGES if parts[key]}
    return (
        all(_RANGES[key][0] <= number <= _RANGES[key][1] for key, number in numbers.items())
        and numbers.get("shallowest", 0) <= numbers.get("deepest", 200)
        and ("beta" not in numbers or repr(numbers["beta"]) == parts["beta"])
    )
