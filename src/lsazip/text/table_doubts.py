"""Rows that read as data but may be something else, and the options that say what they are."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from lsazip.errors import InputError


class Answers(NamedTuple):
    """What the user has said of a table. With None, a doubt is an error that names the option."""

    header: bool | None = None
    totals: bool | None = None
    decimal_mark: str | None = None


NO_ANSWERS = Answers()


class Doubt(NamedTuple):
    """`rows` may not be data, for a `reason` that speaks of the first. If `plain`, they are not."""

    rows: Sequence[int]
    reason: str
    plain: bool = False


def rows_to_drop(
    doubt: Doubt | None, answer: bool | None, lines: Sequence[int], option: str, kind: str
) -> set[int]:
    """The rows that are of this `kind`, as far as the file or the `answer` to `option` says so."""
    if doubt is None or answer is False:
        return set()
    if answer is None and not doubt.plain:
        raise InputError(
            f"line {lines[doubt.rows[0]]}: {doubt.reason}, so it may be {kind}: "
            f"give --{option} if it is, or --no-{option} if it is data"
        )
    first, *more = sorted(lines[row] for row in doubt.rows)
    others = f", and {len(more):,} more down to line {more[-1]}" if more else ""
    warnings.warn(f"took line {first} for {kind}{others}", stacklevel=2)
    return set(doubt.rows)


def is_sorted(column: Sequence[float] | Sequence[str]) -> bool:
    """Whether it only rises or only falls."""
    return any(all(map(holds, column, column[1:])) for holds in (operator.le, operator.ge))


def looks_foreign(label: str, others: Sequence[str]) -> bool:
    """Whether `label` is a heading or a note, by a capital or a colon that the `others` lack."""
    rest = "".join(others)
    return (label[:1].isupper() and rest.islower()) or (": " in label and ":" not in rest)
