"""Where a table's data begin, and how its lines fall into columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lsazip.errors import InputError
from lsazip.text import table_cells as cells
from lsazip.text.table_cells import Line, trimmed
from lsazip.text.table_header import role_of
from lsazip.text.table_numbers import is_number
from lsazip.text.table_roles import infer_roles, listed, no_numbers
from lsazip.text.table_top import split_top

_HEAD_ROWS = 30


class TableLayout(NamedTuple):
    """`rows` yields the data, each row with exactly one cell for each of `roles`.

    After a `sure_header`, no other line can be one.
    """

    roles: list[str]
    separator: str
    header_line: int | None
    sure_header: bool
    rows: Iterator[Line]


def find_layout(
    text: str, value: str, roles: list[str] | None, strict: bool = False, has_header: bool = False
) -> TableLayout:
    """Find the layout of `text`, as far as `roles` does not give it."""
    lines = cells.split_lines(cells.unframed(text))
    declared = re.fullmatch(r'"?sep=([\t;,|])"?', lines[0])  # Excel's hint
    if declared:
        lines[0] = ""
    sample_lines = cells.spread_sample(lines)
    if not sample_lines:
        raise InputError("the file is empty")
    separator = declared[1] if declared else _separator(sample_lines, roles)
    sample = [cells.split_line(line, separator) for line in sample_lines]
    sample = [row for row in sample if any(map(is_number, row))]
    if not sample:
        raise no_numbers(value)
    margin = min(_margin(row) for row in sample) if separator in cells.DELIMITERS else 0
    sample = [row[margin:] for row in sample]
    rows: Iterator[Line] = (
        (line, row[margin:]) for line, row in cells.split_rows(lines, separator)
    )
    numeric = _numeric_columns(sample, separator)
    top = split_top(list(islice(rows, _HEAD_ROWS)), numeric, separator, strict, has_header)
    names = top.names
    if separator in cells.DELIMITERS:
        numeric += [False] * (len(names) - len(numeric))
    fitting = names if len(names) == len(numeric) else [""] * len(numeric)
    named = list(map(role_of, fitting))
    if roles is None:
        roles = infer_roles(numeric, fitting, value, top)
    elif strict and sorted(named, key=str) == sorted(roles):
        roles = [role for role in named if role]
    top.warn()
    sure = top.is_forced or any(role_of(name) in ("count", "probability") for name in names)
    fitted = _fitted(chain(top.data, rows), roles, separator, bool(names))
    return TableLayout(roles, separator, top.header_line, sure, fitted)


def _separator(sample: Sequence[str], roles: list[str] | None) -> str:
    if roles is not None and len(roles) == 1:
        return cells.WHOLE_LINE
    separator = cells.find_separator(sample)
    if separator != cells.BLANKS:
        return separator
    if roles is not None:
        return cells.COUNT_THEN_LINE if len(roles) == 2 and roles[1] == "word" else separator
    rows = [cells.split_line(line, separator) for line in sample]
    alone = sum(len(row) == 1 and is_number(row[0].strip('"')) for row in rows)
    rows = [row for row in rows if any(map(is_number, row))]
    if 2 * alone > len(rows):
        return cells.WHOLE_LINE
    first, second, last = (
        2 * sum(is_number(row[min(place, len(row) - 1)]) for row in rows) > len(rows)
        for place in (0, 1, -1)
    )
    return cells.COUNT_THEN_LINE if first and not second and not last else separator


def _margin(row: list[str]) -> int:
    return next(place for place, cell in enumerate(row) if cell)


def _numeric_columns(sample: list[list[str]], separator: str) -> list[bool]:
    """For each column of the usual row, whether it mostly holds numbers."""
    if separator == cells.COUNT_THEN_LINE:
        return [True, False]
    widths = Counter(len(trimmed(row)) for row in sample)
    width = max(widths, key=lambda size: (widths[size], -size))
    rows = [row for row in sample if len(row) >= width]
    return [2 * sum(is_number(row[place]) for row in rows) > len(rows) for place in range(width)]


def _fitted(rows: Iterator[Line], roles: list[str], separator: str, ragged: bool) -> Iterator[Line]:
    """Under a header, a row may leave out the last columns if nobody reads them."""
    width = len(roles)
    needed = len(trimmed([role.strip("-") for role in roles])) if ragged else width
    for line, row in rows:
        if len(row) != width:
            if len(row) < needed or len(trimmed(row)) > width:
                spaced = separator == cells.BLANKS and len(row) > width
                raise InputError(
                    f"line {line}: expected {width} field{'s' * (width > 1)} "
                    f"({listed(roles)}), but found {len(trimmed(row))}"
                    + ": if words have spaces, put tabs between the columns"
                    * spaced
                )
            row = (row + [""] * width)[:width]
        yield line, row
