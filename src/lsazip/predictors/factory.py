"""`lsazip.predictor`: from a name and options to a model."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from lsazip.errors import InputError
from lsazip.predictors.counting import CountingLearner
from lsazip.predictors.frozen.entry import Entry, load, name_of
from lsazip.predictors.frozen.predictors import PREDICTORS
from lsazip.predictors.ids import checked_ids
from lsazip.predictors.learner import Learner
from lsazip.predictors.predictor import Predictor
from lsazip.predictors.registry import entry_of, parse_settings
from lsazip.predictors.rule import Rule
from lsazip.predictors.sharing import Handle
from lsazip.profile import whole_numbers


def predictor(
    spec: str | Rule = "lsa",
    alphabet: int | None = None,
    order: int | None = None,
    contexts: str | None = None,
    counts: ArrayLike | Mapping[int, int] | None = None,
) -> Predictor:
    """A model of ids from 0 to `alphabet` - 1.

    `spec` is a name such as "kt" or "lsa:depth=22", or a `Rule`. `contexts` is
    "chain" (the default with an `order`), "all", "top:M" or "online[:N]". At
    order 0 the model can start from `counts`, an array by id or a mapping.
    """
    entry = entry_of(spec)
    if alphabet is None:
        raise TypeError("a predictor needs the size of its alphabet: give alphabet=")
    settings = parse_settings(spec, order, contexts, alphabet)
    make: Callable[..., Learner] = load(entry.learner or CountingLearner)
    if entry.from_counts:
        learner = make(settings, python_rule(spec))
    else:
        learner = make(settings, **entry.arguments(settings.predictor))
    if counts is not None:
        _start_from(learner, counts)
    return Predictor(settings, entry.two_pass or settings.scheme[0] == "top", Handle(learner))


def python_rule(spec: str | Rule) -> Rule | None:
    """The rule behind `spec`, if it has one that is written in Python."""
    if isinstance(spec, Rule):
        return spec
    entry = entry_of(spec)
    if entry.rule is None or _is_compiled(entry, spec):
        return None
    try:
        rule = load(entry.rule)(**entry.arguments(spec))
    except TypeError as error:
        raise ValueError(f"cannot make the predictor {spec}: {error}") from error
    if not isinstance(rule, Rule):
        raise ValueError(f"the plugin {spec} is not a lsazip.Rule")
    return rule


def _is_compiled(entry: Entry, spec: str) -> bool:
    """Only a built-in rule can be."""
    if entry.rule is None or entry is not PREDICTORS.get(name_of(spec)):
        return False
    make = load(entry.rule)
    return not (isinstance(make, type) and issubclass(make, Rule))


def _start_from(learner: Learner, counts: ArrayLike | Mapping[int, int]) -> None:
    alphabet = learner.alphabet
    if hasattr(counts, "items"):  # a mapping, or a pandas Series with ids as its index
        pairs = list(counts.items())
        ids = checked_ids([token for token, _ in pairs], alphabet)
        values = whole_numbers([count for _, count in pairs])
    else:
        values = whole_numbers(counts)
        if values.size > alphabet:
            raise InputError(f"{values.size:,} counts do not fit an alphabet of {alphabet:,}")
        ids = np.flatnonzero(values).astype(np.uint32)
        values = values[ids]
    learner.add_counts(ids, values)
