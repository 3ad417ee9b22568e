"""From what a user types to a predictor's entry, built in or plugged in. Imports nothing heavy."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import TYPE_CHECKING

from lsazip.errors import LsazipError
from lsazip.predictors.frozen.entry import Entry, name_of
from lsazip.predictors.frozen.options import AnyKeywords
from lsazip.predictors.frozen.predictors import PREDICTORS
from lsazip.predictors.settings import MAX_ALPHABET, Settings, fit_contexts, in_range

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from lsazip.predictors.rule import Rule

PLUGIN_GROUP = "lsazip.rules"
DEFAULT_COMPARISON = (
    "laplace",
    "kt",
    "braess-sauer",
    "ristad",
    "good-turing",
    "absolute-discount",
    "lsa",
)
# No plugin ever had one of these names. Any other is a plugin's first, so that a new built-in
# cannot take a user's rule away.
_RESERVED = {*DEFAULT_COMPARISON, "add", "empirical-bayes", "mix"}


def names_with(*capabilities: str) -> list[str]:
    """The built-in predictors whose entries have them, such as "from_counts" or "portable"."""
    return [
        name
        for name, entry in PREDICTORS.items()
        if all(getattr(entry, capability) for capability in capabilities)
    ]


def find(spec: str) -> Entry | None:
    """The entry that "NAME[:OPTIONS]" names, if any."""
    name = name_of(spec)
    if name not in PREDICTORS and name not in _plugins(*sys.path):
        _plugins.cache_clear()  # it may have been installed just now
    plugin = None if name in _RESERVED else _plugins(*sys.path).get(name)
    if plugin is None:
        return PREDICTORS.get(name)
    try:
        loaded = plugin.load()
    except (ImportError, AttributeError) as error:
        raise LsazipError(f"the plugin {name} does not load: {error}") from error
    return loaded if isinstance(loaded, Entry) else Entry(loaded, options=AnyKeywords())


def entry_of(spec: str | Rule) -> Entry:
    """As `find`, but an unknown name is an error."""
    if not isinstance(spec, str):
        from lsazip.predictors.rule import Rule

        if not isinstance(spec, Rule):
            raise TypeError(f"a predictor is a name or a lsazip.Rule, not {type(spec).__name__}")
        return Entry(type(spec))
    entry = find(spec)
    if entry is None:
        if spec.lower().endswith((".lsm", ".arpa", ".arpa.gz")):
            raise ValueError(f"{spec} is a stored model: give it with --model, or lsazip.load it")
        if name_of(spec.partition(",")[0]) in PREDICTORS:
            raise ValueError(f"{spec!r} is not one predictor: repeat -p, or in Python give a list")
        known = ", ".join(dict.fromkeys([*PREDICTORS, *sorted(_plugins(*sys.path))]))
        raise ValueError(
            f"unknown predictor {name_of(spec)!r}: choose from {known}. Models that read text, "
            "such as english and hf:NAME, are for measure, compare and score"
        )
    return entry


def canonical(spec: str, entry: Entry) -> str:
    """The one spelling of a spec, or a ValueError that says what is wrong with its options."""
    options = entry.options.spell(entry.values(spec))
    return f"{name_of(spec)}:{options}" if options else name_of(spec)


def parse_settings(
    spec: str | Rule,
    order: int | None = None,
    contexts: str | None = None,
    alphabet: int | None = None,
) -> Settings:
    """Check the options as a user gives them; a ValueError names what is wrong."""
    entry = entry_of(spec)
    predictor = canonical(spec, entry) if isinstance(spec, str) else spec.name
    order, contexts = fit_contexts(predictor, entry, order, contexts)
    if alphabet is not None:
        alphabet = in_range("--alphabet", alphabet, 1, MAX_ALPHABET)
    return Settings(predictor, order, contexts, alphabet)


@lru_cache(maxsize=1)
def _plugins(*_path: str) -> dict[str, EntryPoint]:
    """By name. The search takes milliseconds, so it is kept while the path stays the same."""
    from importlib.metadata import entry_points

    found = list(entry_points(group=PLUGIN_GROUP))
    return {plugin.name.lower(): plugin for plugin in reversed(found)}
