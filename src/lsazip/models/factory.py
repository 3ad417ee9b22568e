"""`lsazip.predictor`: from a name and options to a model."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from lsazip.errors import InputError
from lsazip.models import registry
from lsazip.models.counting import CountingLearner
from lsazip.models.ids import checked_ids
from lsazip.models.learner import Learner
from lsazip.models.lsa import ExactLsa
from lsazip.models.predictor import Predictor
from lsazip.models.rule import Rule
from lsazip.models.settings import MAX_ALPHABET, Settings, in_range, parse_contexts
from lsazip.models.sharing import Handle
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
    if alphabet is None:
        raise TypeError("a predictor needs the size of its alphabet: give alphabet=")
    alphabet = in_range("--alphabet", alphabet, 1, MAX_ALPHABET)
    if isinstance(spec, Rule):
        settings = Settings(spec.name, *parse_contexts(order, contexts), alphabet)
    else:
        settings = Settings.parse(spec, order, contexts, alphabet)
    rule = python_rule(spec if isinstance(spec, Rule) else settings.predictor)
    name = None if rule is not None else registry.name_of(settings.predictor)
    model: Learner
    if name == "mix":
        model = registry.load(name)(settings)
    elif name == "lsa" and settings.contexts != "chain":
        model = ExactLsa(settings)
    else:
        model = CountingLearner(settings, rule)
    if counts is not None:
        _start_from(model, counts)
    return Predictor(settings, name == "mix" or settings.scheme[0] == "top", Handle(model))


def python_rule(spec: str | Rule) -> Rule | None:
    """The rule behind `spec`, if it is written in Python."""
    if isinstance(spec, Rule):
        return spec
    if registry.is_built_in(spec):
        return None
    name = registry.canonical(spec)
    options = {key.replace("-", "_"): value for key, value in registry.options_of(name).items()}
    try:
        rule = registry.load(name)(**options)
    except TypeError as error:
        raise ValueError(f"cannot make the predictor {name}: {error}") from error
    if not isinstance(rule, Rule):
        raise ValueError(f"the plugin {name} is not a lsazip.Rule")
    return rule


def _start_from(model: Learner, counts: ArrayLike | Mapping[int, int]) -> None:
    if not isinstance(model, CountingLearner) or model.order:
        raise ValueError("counts= needs a count-based predictor at order 0")
    if hasattr(counts, "items"):  # a mapping, or a pandas Series with ids as its index
        pairs = list(counts.items())
        ids = checked_ids([token for token, _ in pairs], model.alphabet)
        values = whole_numbers([count for _, count in pairs])
    else:
        values = whole_numbers(counts)
        if values.size > model.alphabet:
            raise InputError(f"{values.size:,} counts do not fit an alphabet of {model.alphabet:,}")
        ids = np.flatnonzero(values).astype(np.uint32)
        values = values[ids]
    model.add_counts(ids, values)
