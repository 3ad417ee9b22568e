"""From settings to a compiled engine. Needs no numpy."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from lsazip._core.counting import schemes
from lsazip._core.counting.engine import Engine
from lsazip._core.counting.refreshed_rule import PythonRule
from lsazip._core.counting.tables import Tables
from lsazip.models import registry
from lsazip.models.settings import Settings

if TYPE_CHECKING:
    from lsazip._core.counting.rule import Rule

Weigh = Callable[[list[int], bytes, int], object]

CHUNK = 1 << 15  # tokens between chances for Ctrl-C

# A refreshed rule is asked again once a table has grown by 2^-shift. A chain has many more
# tables, and there the schedule defines the model, so nothing is lost against an exact figure.
_REFRESH_SHIFTS = {"": 5, "chain": 2}
_PARTITION_SHIFT = 4


def chunks(size: int) -> Iterator[slice]:
    return (slice(start, min(start + CHUNK, size)) for start in range(0, size, CHUNK))


def new_engine(
    settings: Settings, weigh: Weigh | None = None, states: Sequence[int] = ()
) -> Engine:
    """`weigh` stands for a rule written in Python, and `states` are those of top:M."""
    return Engine(_new_rule(settings, weigh), _new_scheme(settings, states))


def _new_rule(settings: Settings, weigh: Weigh | None) -> Rule:
    assert settings.alphabet is not None
    tables = Tables(settings.alphabet)
    shift = _REFRESH_SHIFTS.get(settings.scheme[0], _PARTITION_SHIFT)
    if weigh is not None:
        return PythonRule(tables, shift, weigh)
    name = registry.name_of(settings.predictor)
    make: Callable[..., Rule] = registry.load(name)
    options = registry.options_of(settings.predictor)
    if name != "lsa":
        return make(tables, **registry.ENTRIES[name].fixed, **options)
    shallowest, deepest = registry.depth_range(settings.predictor, settings.alphabet)
    # A single depth is asked for to study that prior, so it stays as it is.
    pooled = settings.contexts == "chain" and shallowest < deepest and "pooling" not in options
    return make(tables, shift, shallowest, deepest, pooled)


def _new_scheme(settings: Settings, states: Sequence[int]) -> schemes.Scheme:
    name, number = settings.scheme
    if name == "top":
        return schemes.Listed(states)
    if name == "online":
        return schemes.Online(number)
    return schemes.Histories(settings.order, name == "chain") if name else schemes.Scheme()
