"""Where a table's data begin, and how its lines fall into columns."""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from lsazip.delimiters import DELIMITERS
from lsazip.errors import InputError
from lsazip.text.count_tables import cells
from lsazip.text.count_tables.cells import NumberedRow, trimmed
from lsazip.text.count_tables.numbers import is_number, shown
from lsazip.text.count_tables.roles import infer_roles, listed, no_numbers, role_of

_HEAD_ROWS = 30
# A number, or a faulty one: a missing value, a spreadsheet's error or formula, <5 or (3).
_MEANT_AS_NUMBER = re.compile(
    r"[-+]?(nan|n/?a|null|none|inf(inity)?|-+|\?+|.* \d+)|[^\w#]*\d.*|#(n/?[adv]|\S*[!?]|#+)|=\w.*",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"#+ +\w")  # unlike a hashtag, it has a space after its mark
# A title may end in a year, but in no other number.
_ENDS_IN_A_COUNT = re.compile(r"[^#].*[\s,;|](?!(1[89]|20)\d\d$)\d+")


class CountTable(NamedTuple):
    """The data below any header. If it `has_sure_header`, no other line can be one."""

    roles: list[str]
    separator: str
    header_line: int | None
    has_sure_header: bool
    lines: list[int]
    cells: list[str]  # row after row, one for each role

    def columns(self, role: str) -> list[list[str]]:
        width = len(self.roles)
        return [self.cells[at::width] for at in range(width) if self.roles[at] == role]


def parse_table(
    text: str, value: str, roles: list[str] | None, strict: bool, has_header: bool
) -> CountTable:
    """Find the layout of `text`, as far as `roles` does not give it.

    In a `strict` format, no line with a digit is passed over. With `has_header` and no header in
    words, the first line with a number is the header.
    """
    lines = cells.table_lines(text)
    if not (sample_lines := cells.spread_sample(lines)):
        raise InputError("the file is empty")
    separator = cells.find_separator(sample_lines, roles)
    if not (sample := cells.numbered_rows(sample_lines, separator)):
        raise no_numbers(value)
    margin = min(next(place for place, cell in enumerate(row) if cell) for row in sample)
    rows: Iterator[NumberedRow] = (
        (n, row[margin:] or row) for n, row in cells.split_rows(lines, separator)
    )
    numeric = _numeric_columns([row[margin:] for row in sample], separator)
    head = list(islice(rows, _HEAD_ROWS))
    start = _first_row_of_data([row for _, row in head], numeric, strict)
    above, data = head[:start], head[start:]
    is_ranked = _counts_up([row[0] for _, row in data])
    n_named = len(numeric) - (is_ranked and len(numeric) > 2)  # R gives its index no name
    header_line, names = _take_header(above, data, n_named, has_header)

    if names[:1] == ["#"] and len(names) > len(numeric):
        del names[0]
    names = [""] * (len(numeric) - len(names)) + names
    if separator in DELIMITERS:
        numeric += [False] * (len(names) - len(numeric))
    fitting = names if len(names) == len(numeric) else [""] * len(numeric)
    named = list(map(role_of, fitting))
    if roles is None:
        roles = infer_roles(numeric, fitting, value, is_ranked and any(fitting))
    elif strict and sorted(named, key=str) == sorted(roles):
        roles = [role for role in named if role]
    is_sure = (has_header and header_line not in dict(above)) or value in map(role_of, names)
    table = CountTable(roles, separator, header_line, is_sure, [], [])
    _fill(table, chain(data, rows))
    return table


def _take_header(
    above: list[NumberedRow], data: list[NumberedRow], width: int, has_header: bool
) -> tuple[int | None, list[str]]:
    """The header's line and names. What is passed over gets a warning, unless it is familiar."""
    line, row = above[-1] if above else (-1, [])
    is_adjacent = bool(data) and data[0][0] == line + 1
    stray = _ENDS_IN_A_COUNT.fullmatch(" ".join(row).strip()) if is_adjacent else None
    if stray and not has_header:
        raise InputError(
            f"line {line}: {shown(stray[0])} ends in a number, but does not fit the rows below: "
            "give --header if it is a title, or else make its columns like theirs"
        )
    header: tuple[int | None, list[str]] = None, []
    if len(trimmed(row)) >= width:
        header = line, trimmed(row)
    elif has_header and data and not stray:
        header = data.pop(0)
    for line, row in above:
        if line != header[0] or not any(map(role_of, row)):
            kind = "header" if line == header[0] else "title"
            warnings.warn(f"took line {line} for a {kind}: {shown(' '.join(row))}", stacklevel=2)
    return header


def _numeric_columns(sample: list[list[str]], separator: str) -> list[bool]:
    """For each column of the usual row, whether it mostly holds numbers."""
    if separator == cells.COUNT_THEN_LINE:
        return [True, False]
    widths = Counter(len(trimmed(row)) for row in sample)
    width = max(widths, key=lambda size: (widths[size], -size))
    rows = [row for row in sample if len(row) >= width]
    return [2 * sum(is_number(row[place]) for row in rows) > len(rows) for place in range(width)]


def _first_row_of_data(rows: list[list[str]], numeric: list[bool], strict: bool) -> int:
    """A faulty first row is data too: it must get its error, and not be dropped."""
    values = [
        [x.strip() for x, is_value in zip(row, numeric, strict=False) if is_value] for row in rows
    ]
    if strict:
        values = [[cell for cell in row if re.search(r"\d", cell)] and ["0"] for row in rows]
    data = [
        index
        for index, row in enumerate(values)
        if any(map(_MEANT_AS_NUMBER.fullmatch, row)) and not _COMMENT.match(rows[index][0])
    ]
    # A title may hold a number, as "Counts, 2024" does; many such rows are another table.
    for index, row in enumerate(values[: data[1]] if len(data) > 1 else values):
        if any(map(role_of, row)) and not any(map(is_number, row)):
            return index + 1
    start = data[0] if data else len(rows)
    # Rows without their counts: those below the header, or else one that is too short for a title.
    bare = start
    while bare and "" in values[bare - 1] and len(trimmed(rows[bare - 1])) < len(numeric):
        bare -= 1
    if bare and len(trimmed(rows[bare - 1])) >= len(numeric):
        return bare
    label = "".join(rows[0]).strip()
    return 0 if (bare, start) == (0, 1) and (label.islower() or " " not in label) else start


def _counts_up(column: list[str]) -> bool:
    """Whether it reads 0, 1, 2 or 1, 2, 3, and so on."""
    column = [cell.strip('" ') for cell in column]
    ranks = list(map(str, range(len(column) + 1)))
    return len(column) > 2 and column in (ranks[:-1], ranks[1:])


def _fill(table: CountTable, rows: Iterator[NumberedRow]) -> None:
    """Under a header, a row may leave out the last columns if nobody reads them."""
    width = len(table.roles)
    needed = len(trimmed([role.strip("-") for role in table.roles])) if table.header_line else width
    for line, row in rows:
        if len(row) != width:
            if len(row) < needed or len(trimmed(row)) > width:
                is_spaced = table.separator == cells.BLANKS and len(row) > width
                advice = ": if words have spaces, put tabs between the columns" * is_spaced
                raise InputError(
                    f"line {line}: expected {width} field{'s' * (width > 1)} "
                    f"({listed(table.roles)}), but found {len(trimmed(row))}{advice}"
                )
            row = (row + [""] * width)[:width]
        table.lines.append(line)
        table.cells.extend(row)
