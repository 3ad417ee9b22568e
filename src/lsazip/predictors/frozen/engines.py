"""From settings to a compiled engine, with the schedule on which its rule is refreshed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from lsazip._core.counting import schemes
from lsazip._core.counting.engine import Engine
from lsazip._core.counting.lazy_chain import LazyChain
from lsazip._core.counting.refreshed_rule import PythonRule
from lsazip._core.counting.tables import Tables
from lsazip.predictors.frozen.entry import load, name_of
from lsazip.predictors.frozen.lsa_options import depth_range
from lsazip.predictors.frozen.rules import RULES
from lsazip.predictors.settings import Settings

if TYPE_CHECKING:
    from lsazip._core.counting.rule import CountRule

Weigh = Callable[[list[int], bytes, int], object]

CHUNK = 1 << 15  # tokens between chances for Ctrl-C

# A refreshed rule is asked again once a table has grown by 2^-shift. A chain has many more
# tables, and there the schedule defines the model, so nothing is lost against an exact figure.
_REFRESH_SHIFTS = {"": 5, "chain": 2}
_PARTITION_SHIFT = 4
_MOST_EAGER_ORDER = 8  # a longer chain takes less memory if it keeps the text


def chunks(size: int) -> Iterator[slice]:
    return (slice(start, min(start + CHUNK, size)) for start in range(0, size, CHUNK))


def new_engine(
    settings: Settings, weigh: Weigh | None = None, listed: Sequence[int] = ()
) -> Engine:
    """`weigh` stands for a rule written in Python, and `listed` are the M tokens of top:M."""
    return Engine(_new_rule(settings, weigh), _new_scheme(settings, listed))


def follows_schedule(settings: Settings, weigh: Weigh | None) -> bool:
    """Whether the refreshes are part of the model, so that training has to make them too."""
    return settings.contexts == "chain" or weigh is not None


def _lsa_arguments(settings: Settings, alphabet: int, pooling: str = "on", **_: int) -> list[int]:
    shallowest, deepest = depth_range(settings.predictor, alphabet)
    # A single depth is asked for to study that prior, so it stays as it is.
    pooled = settings.contexts == "chain" and shallowest < deepest and pooling == "on"
    return [_refresh_shift(settings), shallowest, deepest, pooled]


def _refresh_shift(settings: Settings) -> int:
    return _REFRESH_SHIFTS.get(settings.scheme[0], _PARTITION_SHIFT)


def _new_rule(settings: Settings, weigh: Weigh | None) -> CountRule:
    assert settings.alphabet is not None
    tables = Tables(settings.alphabet)
    if weigh is not None:
        return PythonRule(tables, _refresh_shift(settings), weigh)
    entry = RULES[name := name_of(settings.predictor)]
    assert entry.rule is not None
    make: Callable[..., CountRule] = load(entry.rule)
    options = entry.arguments(settings.predictor)
    if name == "lsa":
        return make(tables, *_lsa_arguments(settings, tables.alphabet, **options))
    return make(tables, **options)


def _new_scheme(settings: Settings, listed: Sequence[int]) -> schemes.Scheme:
    name, number = settings.scheme
    if name == "top":
        return schemes.Listed(listed)
    if name == "online":
        return schemes.Online(number)
    if name == "chain" and settings.order > _MOST_EAGER_ORDER:
        return LazyChain(settings.order)
    return schemes.Histories(settings.order, name == "chain") if name else schemes.Scheme()
