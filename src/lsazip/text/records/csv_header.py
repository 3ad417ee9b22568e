"""Finds the separator and the header of a table by their shape, below any title."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from lsazip.errors import InputError
from lsazip.text.records.base import field_choices

_DELIMITERS = ",;\t|"
_NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*")


class CsvHeader(NamedTuple):
    delimiter: str
    names: list[str]
    first: int  # the index of its first line
    end: int  # and of the line after its last

    @property
    def is_padded(self) -> bool:
        """As in a sentence, or in a table that was typed with a space after each comma."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])

    def places_of(self, field: str) -> list[int]:
        exact = [place for place, name in enumerate(self.names) if name == field]
        folded = (name.strip().strip('"').casefold() for name in self.names)
        return exact or [place for place, x in enumerate(folded) if x == field.strip().casefold()]


def find_header(lines: list[str], field: str | None, usual_delimiter: str) -> CsvHeader:
    """The first row of a plain table, or else the widest possible header that has the `field`."""
    delimiters = [usual_delimiter, *_DELIMITERS.replace(usual_delimiter, "")]
    tables = [_rows(lines, delimiter) for delimiter in delimiters]
    possible = [header for rows in tables if (header := _plain_header(rows))] or [
        header
        for rows in tables
        for header in _possible_headers(rows)
        if len(header.names) > 1 or header.delimiter == usual_delimiter
    ]
    named = [header for header in possible if field is None or header.places_of(field)]
    widest = max(
        named or possible, key=_extent, default=CsvHeader(usual_delimiter, [""], 0, len(lines))
    )
    if field is not None and not named:
        raise InputError(f"no column is named {field!r}: {field_choices(widest.names)}")
    return widest


def _plain_header(rows: list[CsvHeader]) -> CsvHeader | None:
    """The first row, if it names each column of all the others, and is spaced as they are."""
    filled = list(filter(_extent, rows))
    if len(filled) < 2:
        return None
    first, second = filled[:2]
    widths = {_extent(first), *(len(row.names) for row in filled[1:-1])}  # the last may be cut
    is_title = first.is_padded > second.is_padded or first.names[0].startswith("# ")
    is_title |= second.first > first.end or any(map(_NUMBER.fullmatch, first.names))
    return first if widths == {len(second.names)} != {1} and not is_title else None


def _possible_headers(rows: list[CsvHeader]) -> Iterator[CsvHeader]:
    """The first row, and each row of names that has only what may be titles above it."""
    extents = Counter(extent for row in reversed(rows) if (extent := _extent(row)) > 1)
    width = max(extents, key=extents.__getitem__, default=1)
    is_first = True
    for row, below in zip_longest(rows, rows[1:]):
        if not (extent := _extent(row)):
            continue
        if is_first or (len(row.names) >= width and not _has_data(row, rows)):
            yield row
        is_first = False
        is_set_apart = below is not None and not _extent(below)
        is_sentence = row.is_padded or (extent == 1 and " " in row.names[0].strip())
        if not (extent < width or is_set_apart or is_sentence or row.names[0].startswith("#")):
            return


def _has_data(row: CsvHeader, rows: list[CsvHeader]) -> bool:
    """A number, or a cell that recurs below, is a name only if no row as wide comes before it."""
    others = [each.names for each in rows if each.first > row.first and each.names != row.names]
    is_recurring = any(a == b != "" for x in others for a, b in zip(x, row.names, strict=False))
    if not (is_recurring or any(map(_NUMBER.fullmatch, row.names))):
        return False
    return any(_extent(each) >= _extent(row) for each in rows if each.first < row.first)


def _rows(lines: list[str], delimiter: str) -> list[CsvHeader]:
    reader = csv.reader(lines, delimiter=delimiter)
    rows, first = [], 0
    for cells in reader:
        rows.append(CsvHeader(delimiter, cells, first, reader.line_num))
        first = reader.line_num
    return rows


def _extent(row: CsvHeader) -> int:
    """The number of its cells up to the last that is filled, since spreadsheets pad titles."""
    return max((place for place, cell in enumerate(row.names, 1) if cell.strip()), default=0)
