"""What the options of `lsa` mean, and its defaults."""

from __future__ import annotations

import math

from lsazip.predictors.frozen.options import Keywords, Option, OptionValues, choice

MAX_DEPTH = 200

_DEPTH = Option(int, lambda depth: 0 <= depth <= MAX_DEPTH, f"a whole number from 0 to {MAX_DEPTH}")


def _check(values: OptionValues) -> None:
    if "depth" in values and values.keys() & {"min-depth", "max-depth"}:
        raise ValueError("lsa takes either depth, or min-depth and max-depth")
    if values.get("min-depth", 0) > values.get("max-depth", MAX_DEPTH):
        raise ValueError("lsa's min-depth must not be above its max-depth")


LSA_OPTIONS = Keywords(
    {"depth": _DEPTH, "min-depth": _DEPTH, "max-depth": _DEPTH, "pooling": choice("on", "off")},
    _check,
)


def default_max_depth(alphabet: int) -> int:
    """round(2 ln d / (1 - Euler's gamma)), and at least 1."""
    # No d up to 2^32 comes within 1e-11 of a tie, so no libm can round this differently.
    return max(1, round(2 * math.log(alphabet) / (1 - 0.5772156649015329)))


def depth_range(spec: str, alphabet: int) -> tuple[int, int]:
    """The shallowest and deepest depth that it averages."""
    values = LSA_OPTIONS.parse("lsa", spec.partition(":")[2])
    if "depth" in values:
        return values["depth"], values["depth"]
    shallowest: int = values.get("min-depth", 1)
    deepest: int = values.get("max-depth", max(default_max_depth(alphabet), shallowest))
    return min(shallowest, deepest), deepest
