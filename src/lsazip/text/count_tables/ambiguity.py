"""Rows that read as data but may be a header or a total, and the options that say which."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

from lsazip.errors import InputError
from lsazip.text.count_tables.options import SUM_TOLERANCE
from lsazip.text.count_tables.roles import heads_labels

_TOTAL = re.compile(
    r"(?i)\b((sub)?totals?|sum|(gesamt)?(ergebnis|summe)|(ins)?gesamt|totale|totaal|totalt|summa"
    r"|somme|suma|razem|celkem|toplam|итого?|всего)\b|(कुल|[合总總総小][计計]|합계)$"
)
_DATE = re.compile(r"(1[89]|20)\d\d(\d\d){0,2}")  # 2024, 202401 or 20240131
_FEWEST_OTHERS = 3
_MOST_TYPED_ROWS = 1000  # a longer table is a list of words, in which Total is one more


class Ambiguity(NamedTuple):
    """`rows` may not be data, for a `reason` that speaks of the first."""

    rows: list[int]
    reason: str
    is_settled: bool = False  # whether the file shows that they are not

    def resolve(self, answer: bool | None, lines: Sequence[int], option: str) -> list[int]:
        """The rows to leave out, as far as the file or the `answer` to `option` says so."""
        kind = f"a {option.removesuffix('s')}"
        if answer is None and not self.is_settled:
            raise InputError(
                f"line {lines[self.rows[0]]}: {self.reason}, so it may be {kind}: "
                f"give --{option} if it is, or --no-{option} if it is data"
            )
        rows = [] if answer is False else self.rows
        for row in rows:
            warnings.warn(f"took line {lines[row]} for {kind}", stacklevel=2)
        return rows


def possible_header(
    cells: list[str], labels: list[str], values: Sequence[float]
) -> Ambiguity | None:
    """Whether the first row, which has these `cells`, looks like the names of the columns."""
    cells, others = [cell.strip() for cell in cells], "".join(labels[1:30])
    is_marked = bool(re.match(r"#.*\w", cells[0])) and "#" not in others  # unlike one of many tags
    is_named = heads_labels(labels[0])
    is_numbered = cells in (["0", "1"], ["1", "2"], ["", "0"]) and not re.search(r"\d", others)
    # In a text, the commonest word is seldom three times the next.
    first, largest = values[0], max(values[1:], default=math.inf)
    is_capital = labels[0][:1].isupper() and others.islower()
    if _DATE.fullmatch(f"{first:.12g}"):
        is_unlike = is_capital or not largest <= first <= 3 * largest
    else:
        is_unlike = first > 100 * largest and len(values) > _FEWEST_OTHERS and first % 100 != 0
    if not (is_marked or is_named or is_numbered or is_unlike):
        return None
    is_settled = (is_marked and is_named) or (is_numbered and not cells[0])
    return Ambiguity([0], f"{','.join(cells)[:40]!r} looks like the names of columns", is_settled)


def possible_totals(labels: list[str], values: Sequence[float]) -> Ambiguity | None:
    """The rows that are named as totals, or else a last row that is the sum of the others."""
    tolerance = SUM_TOLERANCE if any(value % 1 for value in values) else 0
    last, is_typed = len(values) - 1, len(values) <= _MOST_TYPED_ROWS

    def is_sum(row: int, total: float) -> bool:
        return math.isclose(values[row], total, rel_tol=tolerance)

    named = [
        row
        for row, label in enumerate(labels)
        if (row in (0, last) or (is_typed and not label.islower())) and _TOTAL.search(label)
    ]
    whole = sum(values) - sum(values[row] for row in named)
    for before, row in zip([-1, *named], named, strict=False):
        if not (is_sum(row, whole) or is_sum(row, sum(values[before + 1 : row]))):
            rows = [row, *(other for other in named if other != row)]
            return Ambiguity(rows, f"{labels[row][:40]!r} is named as a sum that it is not")
    if named:
        return Ambiguity(named, "", is_settled=True)
    if last >= _FEWEST_OTHERS and values[last] and is_sum(last, whole - values[last]):
        # pandas calls the margin of a pivot table All.
        return Ambiguity([last], "the last row is the sum of the others", labels[last] == "All")
    return None
