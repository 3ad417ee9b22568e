"""A simulation's arguments, from the forms that callers may give to plain lists."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lsazip.errors import InputError
from lsazip.predictors.frozen.lsa_options import MAX_DEPTH
from lsazip.predictors.settings import in_range
from lsazip.simulation.limits import MAX_ALPHABET, check_size
from lsazip.simulation.outcomes import RuleSpec
from lsazip.simulation.targets import Target

DEFAULT_ALPHABET = 10_000
DEFAULT_PREDICTORS = ("laplace", "kt", "braess-sauer", "ristad", "good-turing", "lsa")


def listed(values: Any, what: str) -> list[Any]:
    """One value or several, as a list without repeats."""
    items = list(dict.fromkeys(values)) if isinstance(values, Iterable) else [values]
    if not items:
        raise ValueError(f"a simulation needs at least one {what}")
    return items


def listed_targets(targets: Any) -> list[Target]:
    if isinstance(targets, Mapping) and not any(map(np.isscalar, targets.values())):
        parsed = [Target.from_numbers(values, str(name)) for name, values in targets.items()]
    elif isinstance(targets, Mapping):  # a Counter, or probabilities by symbol
        parsed = [Target.from_numbers(list(targets.values()))]
    else:
        items: list[Any] = [targets] if isinstance(targets, str | Target) else list(targets)
        if items and isinstance(items[0], numbers.Number):
            return [Target.from_numbers(items)]
        parsed = [_target(item) for item in items]
    by_name = {target.name if target.family else id(target): target for target in parsed}
    return listed(by_name.values(), "target")


def _target(item: object) -> Target:
    if isinstance(item, str | Target):
        return Target.parse(item) if isinstance(item, str) else item
    raise TypeError("give several distributions of your own as a dict, by name")


def listed_alphabets(target: Target, alphabets: int | Iterable[int] | None) -> list[int]:
    least = 1 if target.given is None else target.given.size
    if alphabets is None:
        return [DEFAULT_ALPHABET if target.given is None else least]
    sizes = [check_size("--alphabet", d, MAX_ALPHABET) for d in listed(alphabets, "alphabet")]
    if min(sizes) < least:
        raise InputError(f"{target.name} has {least:,} symbols: raise --alphabet, or leave it out")
    return sizes


def listed_depths(depths: int | Iterable[int]) -> list[int]:
    depths = depths if isinstance(depths, Iterable) else [depths]
    return list(dict.fromkeys(in_range("a depth", depth, 0, MAX_DEPTH) for depth in depths))


def predictors_and_depths(
    predictors: RuleSpec | Iterable[RuleSpec] | None, depths: int | Iterable[int]
) -> tuple[list[RuleSpec], list[int]]:
    depths = listed_depths(depths)
    if predictors is None:
        return [] if depths else list(DEFAULT_PREDICTORS), depths
    if isinstance(predictors, str) or not isinstance(predictors, Iterable):
        predictors = [predictors]
    specs = list(predictors)
    if not specs and not depths:
        raise ValueError("a simulation needs at least one predictor or depth")
    return specs, depths
