"""Finds the separator and the header of a table by their shape."""

from __future__ import annotations

import csv
import re
from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from lsazip.delimiters import likely_delimiters

FENCE = "```"  # around a table that was copied from Markdown

_PREAMBLE = re.compile(rf'{FENCE}\w*\s*$|"?sep=."?\s*$')
_NUMBER = re.compile(r"(?!(1[89]|20)\d\d$)[-+]?\d[\d.,]*")  # but no year, which may name a column
_WORD = re.compile(r"[^\W\d][\w.-]{0,29}")
_NAME = re.compile(rf"{_WORD.pattern}( [\w()%]+){{0,2}}")
_LABEL = re.compile(r"[\w#%].{0,79}")
_MOST_TITLES = 20


class CsvRow(NamedTuple):
    delimiter: str
    names: list[str]
    first: int  # the index of its first line
    end: int  # and of the line after its last

    @property
    def is_padded(self) -> bool:
        """As in a sentence, or in a table that was typed with a space after each comma."""
        return len(self.names) > 1 and all(name.startswith(" ") for name in self.names[1:])

    @property
    def filled(self) -> list[int]:
        return [place for place, cell in enumerate(self.names) if cell.strip()]

    @property
    def extent(self) -> int:
        """The number of its cells up to the last that is filled, since spreadsheets pad titles."""
        return self.filled[-1] + 1

    def places_of(self, field: str) -> list[int]:
        exact = [place for place, name in enumerate(self.names) if name == field]
        folded = (name.strip().strip('"').casefold() for name in self.names)
        return exact or [place for place, x in enumerate(folded) if x == field.strip().casefold()]


def find_header(lines: list[str], usual_delimiter: str, field: str | None) -> CsvRow:
    """The first row, unless the shape of the table shows that to be a title.

    A few short rows may have that shape by chance. So a first row with the `field` stays the header
    if the other choice lacks it, and rows that are no wider follow at once.
    """
    lines = _without_preamble(lines)
    header = _by_shape(lines, usual_delimiter)
    if field is not None and not header.places_of(field):
        for rows in filter(None, (_rows(lines, x) for x in (header.delimiter, usual_delimiter))):
            top, widest = rows[0], max(len(row.names) for row in rows)
            is_set_apart = not "".join(lines[top.end : top.end + 1]).strip()
            if top.places_of(field) and len(top.names) == widest and not is_set_apart:
                return top
    return header


def _by_shape(lines: list[str], usual_delimiter: str) -> CsvRow:
    for delimiter in likely_delimiters(lines):
        if not (rows := _rows(lines, delimiter)):
            continue
        extents = Counter(row.extent for row in reversed(rows) if row.extent > 1)
        header = _header(rows, max(extents, key=extents.__getitem__, default=2))
        table = rows[rows.index(header) :]
        n_split = sum(len(row.names) > 1 and row.is_padded <= header.is_padded for row in table)
        if len(header.names) > 1:
            if 2 * n_split >= len(table) or (header is rows[0] and not header.is_padded):
                return header
        elif delimiter == usual_delimiter and 2 * n_split > len(table):
            return header  # it is too narrow for the rows, each of which will be refused
    # A spreadsheet that separates by semicolons leaves the commas of a single column bare.
    tables = (_rows(lines, delimiter) for delimiter in (usual_delimiter, ";", "\t"))
    rows = min(tables, key=lambda rows: sum(len(row.names) > 1 for row in rows))
    return _header(rows, 1) if rows else CsvRow(usual_delimiter, [""], 0, len(lines))


def _header(rows: list[CsvRow], width: int) -> CsvRow:
    """A plain title gives way to any row of names, a doubtful one only to a row that stands out."""
    header = rows[0]
    for place, row in enumerate(rows[1:_MOST_TITLES], 1):
        if len(row.names) < width or row.extent < min(width, 2):
            continue
        cells = zip_longest(*(each.names for each in rows[place:]), fillvalue="")
        columns = [[cell.strip() for cell in column] for column in cells]
        if any(map(_starts_with_data, columns)):
            break
        above = rows[:place]
        is_set_apart = row.first > above[-1].end
        doubtful = [each for each in above if not _is_title(each, row, is_set_apart)]
        may_be_titles = all(_may_be_title(each, row, is_set_apart) for each in doubtful)
        if not doubtful or (may_be_titles and _stands_out(columns)):
            header = row
    return header


def _is_title(row: CsvRow, below: CsvRow, is_set_apart: bool) -> bool:
    """A lone word may head a single column, whose cells have delimiters in them."""
    if len(row.names) == 1:
        is_phrase = " " in row.names[0].strip() and not below.is_padded
        return row.names[0].startswith("# ") or (is_phrase and below.extent > 1)
    is_narrow = row.extent < below.extent and (row.extent == 1 or is_set_apart)
    return is_narrow or (row.is_padded and not below.is_padded)


def _may_be_title(row: CsvRow, below: CsvRow, is_set_apart: bool) -> bool:
    is_phrase = len(row.names) == 1 and " " in row.names[0].strip()
    is_sparser = len(row.filled) < len(below.filled) + is_set_apart
    return is_phrase or is_sparser or row.names[0].startswith("#")


def _starts_with_data(column: list[str]) -> bool:
    top, *others = column
    if _NUMBER.fullmatch(top):
        return any(map(_NUMBER.fullmatch, others))
    is_sentence = " " in top and top.endswith((".", "!"))
    return is_sentence or bool(top and top in others)


def _stands_out(columns: list[list[str]]) -> bool:
    """Whether their tops are all labels, and one is the only word, or short name, in its column."""
    return all(_LABEL.fullmatch(top) for top, *_ in columns if top) and any(
        kind.fullmatch(top) and any(others) and not any(map(kind.fullmatch, others))
        for top, *others in columns
        for kind in (_WORD, _NAME)
    )


def _without_preamble(lines: list[str]) -> list[str]:
    """Of several comments the last stays, since it may be the header."""
    lines = list(lines)
    for place, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        if _PREAMBLE.match(line) or (line.startswith(("# ", "##")) and below.startswith("#")):
            lines[place] = ""
        elif line.strip():
            break
    return lines


def _rows(lines: list[str], delimiter: str) -> list[CsvRow]:
    """Those that hold anything."""
    reader = csv.reader(lines, delimiter=delimiter)
    rows, first = [], 0
    for cells in reader:
        rows.append(CsvRow(delimiter, cells, first, reader.line_num))
        first = reader.line_num
    return [row for row in rows if row.filled]
