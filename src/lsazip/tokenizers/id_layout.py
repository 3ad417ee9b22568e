"""Tells the ids in a file from its titles, its header and the numbers of its rows and columns."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from itertools import accumulate, chain, islice, pairwise, takewhile, zip_longest
from typing import NamedTuple

from lsazip.delimiters import likely_delimiters
from lsazip.errors import InputError
from lsazip.tokenizers.tokenizer import ID_LIMIT

CELL = re.compile(r"[^\s,;\[\]]+")
# Not "024" or "1.000", which may be thousands. Exponents are how numpy's savetxt writes.
_NUMBER = re.compile(r'("?)((0|[1-9][0-9]{0,9})(\.0)?|[0-9](\.[0-9]+)?[eE]\+0?[0-9])\1')
_NAME = re.compile(r'"?(?!(na|n/a|nan|null|none|inf)\b)(#|[^\W\d])', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]+")
_SEPARATOR = re.compile(r"[,;\t]")
_ID_NAME = re.compile(r"\s*((token|input)[ _.-]?)?ids?\s*", re.IGNORECASE)
_INDEXED_LINE = re.compile(r"(?<=[\r\n])[^,;\t\r\n]+(?P<ids>[^\r\n]*)")
_TWO_CELLS = re.compile(r"[0-9]{1,10}+\"?(?:[,;]|[^\S\r\n])++\"?[0-9]+")
_R_VECTOR = re.compile(r"\s*\[1\] +[0-9]")
_HEAD_CHARS, _HEAD_ROWS = 1 << 16, 100  # how much of a file shows its layout
_FEWEST_RISING = 7  # other ids do that once in 5,000 times
_ADVICE = "remove these numbers or, if they are ids, write all the ids on one line"


class IdLayout(NamedTuple):
    start: int = 0  # of the text under the header
    line: re.Pattern[str] | None = None  # with the group "ids", if lines also hold other cells
    is_column: bool = False
    header: str = ""  # which stands again wherever `cat` has joined two files

    def only_ids(self, piece: str) -> str:
        """`piece` with spaces in place of the header and of the other cells."""
        piece = " " * self.start + piece[self.start :]
        if self.header and self.header in piece:
            again = rf"(?<=[\r\n]){re.escape(self.header)}(?![^\r\n])"
            piece = re.sub(again, " " * len(self.header), piece)
        if self.line:
            piece = self.line.sub(_ids_in_place, piece)
        if self.is_column and (two := _TWO_CELLS.search(piece)):
            raise InputError(f"its header names one column of ids, but a line has two: {two[0]!r}")
        return piece


def _ids_in_place(line: re.Match[str]) -> str:
    return line["ids"].rjust(line.end("ids") - line.start()).ljust(len(line[0]))


class _Row(NamedTuple):
    start: int
    written: str
    line: str  # without empty quotes
    cells: list[str]

    @property
    def ids(self) -> list[int | None]:
        return [id_in(cell) for cell in self.cells]

    @property
    def has_an_id(self) -> bool:
        return set(self.ids) != {None}

    @property
    def names_ids(self) -> bool:
        names = _SEPARATOR.split(self.line.replace('"', ""))
        return len(names) > 1 and any(map(_ID_NAME.fullmatch, names))

    @property
    def counts_columns(self) -> bool:
        return self.ids == list(range(len(self.cells)))

    @property
    def lacks_first_cell(self) -> bool:
        return bool(_SEPARATOR.match(self.line))


def id_in(cell: str) -> int | None:
    value = float(cell.strip('"')) if _NUMBER.fullmatch(cell) else -1.0
    return int(value) if value.is_integer() and 0 <= value < ID_LIMIT else None


def find_layout(head: str) -> IdLayout:
    """The layout of a file that starts with `head`. Without a header, every number is an id."""
    if _R_VECTOR.match(head):
        raise InputError(f"its lines start with positions, such as [1]: {_ADVICE}")
    rows = list(_first_rows(head))
    titles = list(takewhile(lambda row: _NAME.match(row.cells[0]), rows))
    if (named := next((at for at, row in enumerate(titles) if row.names_ids), None)) is not None:
        titles = titles[: named + 1]  # the rows under it may start with words too
    body = rows[len(titles) :]
    if len(body) > 1 and body[0].counts_columns and _heads_an_index(body[0], body[1:]):
        # These are the names that pandas makes up for columns.
        return IdLayout(body[1].start - 1, _INDEXED_LINE, len(body[0].cells) == 1, body[0].written)
    if titles and body and body[0].has_an_id and not titles[-1].has_an_id:
        header = titles[-1]
        body = [row for row in body if row.line != header.line]
        return IdLayout(body[0].start - 1, _line_under(header, body), True, header.written)
    if len(rows) > 1 and not any(None in row.ids for row in rows):
        _refuse_numbering(rows)
    return IdLayout()


def _first_rows(head: str) -> Iterator[_Row]:
    for match in islice(_LINE.finditer(head, 0, _HEAD_CHARS), _HEAD_ROWS):
        line = match[0].replace('""', "")
        if match.end() < _HEAD_CHARS and (cells := CELL.findall(line)):
            yield _Row(match.start(), match[0], line, cells)


def _heads_an_index(header: _Row, body: list[_Row]) -> bool:
    """pandas and R leave the name of their index empty."""
    indexed = {not row.lacks_first_cell for row in body if row.line != header.line}
    return header.lacks_first_cell and indexed == {True}


def _line_under(header: _Row, body: list[_Row]) -> re.Pattern[str] | None:
    """Finds the id in a line. Among several columns, its own has the name and the only numbers."""
    has_index = _heads_an_index(header, body)
    if len(body[0].cells) == 1 + has_index:
        return _INDEXED_LINE if has_index else None
    lines = [row.line for row in (header, *body)]
    for gap in likely_delimiters(lines)[:1]:
        names, *table = csv.reader(lines, delimiter=gap)
        numeric = [
            place
            for place, cells in enumerate(zip_longest(*table, fillvalue=""))
            if has_index <= place < len(names) and None not in map(id_in, map(str.strip, cells))
        ]
        if len(numeric) == 1 and _ID_NAME.fullmatch(names[numeric[0]]):
            cell = rf'(?:(?:"[^"]*")++|(?!")[^{gap}\r\n]*+)'
            before = f"(?:{cell}[{gap}]){{{numeric[0]}}}"
            return re.compile(rf"(?<=[\r\n]){before}(?P<ids>{cell})(?:[{gap}]{cell})*+")
    raise InputError(f"under {header.line[:60]!r} it has several columns: keep only the ids")


def _refuse_numbering(rows: list[_Row]) -> None:
    """Nothing says whether numbers that count the rows or the columns are ids."""
    first, width = rows[0], len(rows[1].cells)
    is_header = len(first.cells) < width
    table = [[id for id in row.ids if id is not None] for row in rows]
    # Ids that are given out by first appearance also start with 0, 1, 2.
    skips_ids = any(b - a > 1 for a, b in pairwise(accumulate(chain(*table), max, initial=0)))
    for body in (table, table[1:])[: 1 + is_header]:
        for name, place, fewest in (("first", 0, min(width, 4) + 1), ("last", -1, 5)):
            column = [ids[place] for ids in body]
            if min(map(len, body)) > 1 and _numbers_rows(column, fewest, skips_ids):
                raise InputError(
                    f"its {name} column is a row number, from {column[0]} on: {_ADVICE}"
                )
    is_matrix = width > 2 and all(len(ids) == width for ids in table)
    if is_matrix and _SEPARATOR.search(first.line) and first.counts_columns and skips_ids:
        raise InputError(f"its first line numbers the columns, from 0 on: {_ADVICE}")


def _numbers_rows(column: list[int], fewest: int, skips_ids: bool) -> bool:
    """Whether it counts up by one or, as an index does after a filter, only ever rises."""
    steps = {b - a for a, b in pairwise(column)}
    if steps == {1}:
        return len(column) >= (3 if skips_ids and column[0] < 2 else fewest)
    return len(column) >= _FEWEST_RISING and min(steps) > 0 and skips_ids
