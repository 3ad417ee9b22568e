"""A model's options, checked and in canonical form. Imports nothing heavy."""

from __future__ import annotations

import operator
from typing import NamedTuple

from lsazip.predictors.frozen.entry import Entry

MAX_ALPHABET = 2**32
MAX_STATES = 1_000_000
MAX_THRESHOLD = 10**9
DEFAULT_THRESHOLD = 64


class Settings(NamedTuple):
    """Everything that defines a model apart from its data. See `registry.parse_settings`."""

    predictor: str
    order: int = 0
    contexts: str | None = None
    alphabet: int | None = None

    @property
    def scheme(self) -> tuple[str, int]:
        """The scheme's name ("" at order 0) and its number, if it takes one."""
        name, _, number = (self.contexts or "").partition(":")
        return name, int(number or 0)


def in_range(what: str, value: int, least: int, most: int) -> int:
    """`value` as a plain int, if it lies from `least` to `most`."""
    value = operator.index(value)
    if not least <= value <= most:
        raise ValueError(f"{what} must be from {least:,} to {most:,}, not {value:,}")
    return value


def fit_contexts(
    predictor: str, entry: Entry, order: int | None, contexts: str | None
) -> tuple[int, str | None]:
    """The order and the scheme, each filled in from the other. Order 0 has no scheme."""
    if not entry.max_order and (order or contexts is not None):
        raise ValueError(f"{predictor} takes no --order or --contexts")
    if order is not None:
        order = in_range("--order", order, 0, entry.max_order)
    if contexts is None:
        if not (order and entry.schemes):
            return order or 0, None
        contexts = entry.schemes[0]
    order, contexts = _parse_contexts(order, contexts)
    if contexts.partition(":")[0] not in entry.schemes:
        takes = (
            f"only --contexts {' or '.join(entry.schemes)}" if entry.schemes else "no --contexts"
        )
        raise ValueError(f"{predictor} takes {takes}")
    return order, contexts


def _parse_contexts(order: int | None, contexts: str) -> tuple[int, str]:
    scheme, colon, number = str(contexts).strip().lower().partition(":")
    if scheme in ("chain", "all") and not colon:
        if order == 0:
            raise ValueError(f"--contexts {scheme} needs an --order of 1 or more, not 0")
        return order or 1, scheme
    if scheme == "top" and number.isdecimal():
        size = in_range("M in --contexts top:M", int(number), 1, MAX_STATES)
    elif scheme == "online" and (number.isdecimal() or not colon):
        size = int(number or DEFAULT_THRESHOLD)
        size = in_range("N in --contexts online:N", size, 1, MAX_THRESHOLD)
    else:
        raise ValueError(f"--contexts must be chain, all, top:M or online[:N], not {contexts!r}")
    if order not in (None, 1):
        raise ValueError(f"--contexts {scheme} has order 1, which contradicts --order {order}")
    return 1, f"{scheme}:{size}"
