"""The predictors by name, with their options. Imports nothing heavy."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from lsazip.errors import LsazipError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

MAX_DEPTH = 200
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


class Option(NamedTuple):
    convert: Callable[[str], Any]
    allows: Callable[[Any], bool]
    expected: str
    default: Any = None


class Entry(NamedTuple):
    """`home` is "module:class". A compiled rule's class also gets `fixed` as its arguments."""

    home: str
    options: Mapping[str, Option] = {}
    fixed: Mapping[str, float] = {}
    contexts: bool = True
    portable: bool = True  # its arithmetic gives the same bits everywhere, as archives need


_CLASSICAL = "lsazip._core.counting.classical_rules"
_BETA = Option(float, lambda beta: 1e-12 <= beta <= 1e12, "a number from 1e-12 to 1e12")
_DEPTH = Option(int, lambda depth: 0 <= depth <= MAX_DEPTH, f"a whole number from 0 to {MAX_DEPTH}")
_POOLING = Option(str, lambda switch: switch in ("on", "off"), "on or off", "on")
_EFFORT = Option(str, lambda effort: effort in ("fast", "full"), "fast or full", "full")

ENTRIES = {
    "add": Entry(f"{_CLASSICAL}:AddConstant", {"beta": _BETA}),
    "laplace": Entry(f"{_CLASSICAL}:AddConstant", fixed={"beta": 1.0}),
    "kt": Entry(f"{_CLASSICAL}:AddConstant", fixed={"beta": 0.5}),
    "braess-sauer": Entry(f"{_CLASSICAL}:BraessSauer"),
    "ristad": Entry(f"{_CLASSICAL}:Ristad"),
    "good-turing": Entry(f"{_CLASSICAL}:GoodTuring"),
    "absolute-discount": Entry(f"{_CLASSICAL}:AbsoluteDiscount"),
    "lsa": Entry(
        "lsazip._core.lsa.lsa_rule:LsaRule",
        {"depth": _DEPTH, "min-depth": _DEPTH, "max-depth": _DEPTH, "pooling": _POOLING},
    ),
    "empirical-bayes": Entry(
        "lsazip.models.empirical_bayes:EmpiricalBayes", contexts=False, portable=False
    ),
    "mix": Entry("lsazip.models.mix:Mix", {"effort": _EFFORT}, contexts=False),
}


def name_of(predictor: str) -> str:
    return predictor.partition(":")[0].strip().lower()


def is_built_in(predictor: str) -> bool:
    """Whether an archive may name this predictor. Loads no plugin."""
    return name_of(predictor) in ENTRIES and ENTRIES[name_of(predictor)].portable


def takes_contexts(predictor: str) -> bool:
    return name_of(predictor) not in ENTRIES or ENTRIES[name_of(predictor)].contexts


def plugins() -> EntryPoints:
    from importlib.metadata import entry_points

    return entry_points(group=PLUGIN_GROUP)


def canonical(predictor: str) -> str:
    """The one spelling of "NAME[:key=value,...]", or a ValueError that says what is wrong."""
    if not isinstance(predictor, str):
        raise TypeError(f"a predictor is a name or a lsazip.Rule, not {type(predictor).__name__}")
    name = name_of(predictor)
    if name not in ENTRIES:
        plugged = sorted({plugin.name.lower() for plugin in plugins()})
        if name not in plugged:
            known = ", ".join([*ENTRIES, *plugged])
            raise ValueError(f"unknown predictor {name!r}: choose from {known}")
    listed = ",".join(f"{key}={value}" for key, value in sorted(options_of(predictor).items()))
    return f"{name}:{listed}" if listed else name


def options_of(predictor: str) -> dict[str, Any]:
    """The options that differ from their defaults. A plugin's are numbers where they can be."""
    name, listed = name_of(predictor), predictor.partition(":")[2]
    given: dict[str, str] = {}
    for pair in listed.split(",") if listed.strip() else ():
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals or key.lower() in given:
            raise ValueError(f"give each option of {name} once, as key=value, not {listed!r}")
        given[key.lower()] = text
    if name not in ENTRIES:
        return {key: _number_or_text(text) for key, text in given.items()}
    known = ENTRIES[name].options
    options = {key: _checked(name, key, text) for key, text in given.items()}
    if name == "add" and not options:
        raise ValueError("add needs its constant, as in add:beta=0.1")
    if "depth" in options and options.keys() & {"min-depth", "max-depth"}:
        raise ValueError("lsa takes either depth, or min-depth and max-depth")
    if options.get("min-depth", 0) > options.get("max-depth", MAX_DEPTH):
        raise ValueError("lsa's min-depth must not be above its max-depth")
    return {key: value for key, value in options.items() if value != known[key].default}


def _checked(name: str, key: str, text: str) -> Any:
    known = ENTRIES[name].options
    if key not in known:
        raise ValueError(f"{name} has no option {key!r}: it takes {', '.join(known) or 'none'}")
    try:
        value = known[key].convert(text.lower())
    except ValueError:
        value = None
    if value is None or not known[key].allows(value):
        raise ValueError(f"{key} of {name} must be {known[key].expected}, not {text!r}")
    return value


def _number_or_text(text: str) -> float | str:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return text


def load(predictor: str) -> Any:
    """The class behind a canonical predictor."""
    from pkgutil import resolve_name

    name = name_of(predictor)
    if name in ENTRIES:
        return resolve_name(ENTRIES[name].home)
    try:
        return next(plugin for plugin in plugins() if plugin.name.lower() == name).load()
    except (ImportError, AttributeError) as error:
        raise LsazipError(f"the plugin {name} does not load: {error}") from error


def default_max_depth(alphabet: int) -> int:
    """round(2 ln d / (1 - Euler's gamma)), and at least 1."""
    # No d up to 2^32 comes within 1e-11 of a tie, so no libm can round this differently.
    return max(1, round(2 * math.log(alphabet) / (1 - 0.5772156649015329)))


def depth_range(predictor: str, alphabet: int) -> tuple[int, int]:
    """The shallowest and deepest depth that an `lsa` predictor averages."""
    options = options_of(predictor)
    if "depth" in options:
        return options["depth"], options["depth"]
    deepest = options.get(
        "max-depth", max(default_max_depth(alphabet), options.get("min-depth", 1))
    )
    return options.get("min-depth", min(1, deepest)), deepest
