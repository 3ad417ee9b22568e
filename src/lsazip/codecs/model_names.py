"""Wire names that spell out a model, such as `lsa:depth=22 order=2 contexts=chain`.

This grammar is part of the format, so it shares nothing with the command line's. Each model has
one spelling, and its limits here never shrink.
"""

from __future__ import annotations

import re
from functools import lru_cache

from lsazip.codecs.codec import Codec
from lsazip.codecs.counted.codec import CountingCodec
from lsazip.codecs.ctw import CtwCodec
from lsazip.codecs.mix.codec import FastMixCodec, MixCodec
from lsazip.predictors.settings import Settings

_WHOLE = r"(?:0|[1-9][0-9]{0,9})"
_ORDER = r"(?:[1-9]|[12][0-9]|3[0-2])"
_REAL = r"[0-9]+(?:\.[0-9]+)?(?:e-[0-9]+)?"
_NAME = re.compile(
    rf"""
    (?P<predictor>
        mix (?: :effort=fast )? (?! [ ]order )
      | laplace | kt | braess-sauer | ristad | good-turing | absolute-discount
      | add:beta=(?P<beta>{_REAL})
      | kneser-ney (?: :discount=(?: single | (?P<fixed>{_REAL}) ) )?
      | witten-bell (?: :update-exclusion=on )?
      | pitman-yor (?: :discount=(?P<discount>{_REAL}) )?
        (?: (?(discount) , | : ) strength=(?P<strength>{_REAL}) )?
      | ppm (?P<escape> :escape=c )? (?: (?(escape) , | : ) update-exclusion=off )?
      | lsa
        (?: :depth=(?P<depth>{_WHOLE})
          | (?: :max-depth=(?P<deepest>{_WHOLE}) )?
            (?: (?(deepest) , | : ) min-depth=(?P<shallowest>{_WHOLE}) )? )
        (?: (?: (?<=[0-9]) , | (?<=lsa) : ) pooling=off )?
    )
    (?: [ ]order=(?P<order>{_ORDER})
        [ ]contexts=(?P<contexts> chain | all
            | (?<=order=1[ ]contexts=) (?: top:(?P<top>{_WHOLE}) | online:(?P<online>{_WHOLE}) ) )
    )?
    (?: [ ]alphabet=(?P<alphabet>{_WHOLE}) )?
    """,
    re.VERBOSE,
)
_CTW = re.compile(rf"ctw(?::beta=(?!0\.5\b)(?P<added>{_REAL}))?(?: order=(?P<order>{_ORDER}))?")
_REALS = {
    "beta": (1e-12, 1e12),
    "fixed": (0.01, 0.99),
    "discount": (0.01, 0.99),
    "strength": (0, 1e6),
    "added": (0.001, 1000),
}
_RANGES = {
    **_REALS,
    "depth": (0, 200),
    "deepest": (0, 200),
    "shallowest": (0, 200),
    "top": (1, 10**6),
    "online": (1, 10**9),
    "alphabet": (1, 2**32),
}
_WITHOUT_COUNTS = {
    "mix": MixCodec,
    "mix:effort=fast": FastMixCodec,
}  # an alphabet means nothing to these


def spell(settings: Settings) -> str:
    """The wire name of a model, if it has one: `spelled_codec` is the judge of that."""
    options = settings._asdict()
    predictor = options.pop("predictor")
    return " ".join([predictor, *(f"{key}={value}" for key, value in options.items() if value)])


@lru_cache(maxsize=64)
def spelled_codec(name: str) -> Codec | None:
    parts = _NAME.fullmatch(name) or _CTW.fullmatch(name)
    if parts is None or not _are_possible(parts):
        return None
    if parts.re is _CTW:
        return CtwCodec(name, int(parts["order"] or 0), float(parts["added"] or 0.5))
    if kind := _WITHOUT_COUNTS.get(parts["predictor"]):
        return kind(name)
    order, alphabet = int(parts["order"] or 0), int(parts["alphabet"] or 0) or None
    return CountingCodec(name, Settings(parts["predictor"], order, parts["contexts"], alphabet))


def _are_possible(parts: re.Match[str]) -> bool:
    numbers = {key: float(parts[key]) for key in _RANGES if parts.groupdict().get(key)}
    return (
        all(_RANGES[key][0] <= number <= _RANGES[key][1] for key, number in numbers.items())
        and numbers.get("shallowest", 0) <= numbers.get("deepest", 200)
        and all(repr(numbers[key]) == parts[key] for key in numbers.keys() & _REALS)
    )
