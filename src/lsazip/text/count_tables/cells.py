"""From the text of a table, as people and spreadsheets save it, to rows of cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from lsazip.delimiters import DELIMITERS, likely_delimiters
from lsazip.text.count_tables.numbers import is_number
from lsazip.text.reading import plain_line_ends

NumberedRow: TypeAlias = tuple[int, list[str]]  # a line number and its cells

BLANKS = " "
COUNT_THEN_LINE = "uniq"  # as `uniq -c` writes: all that follows the count is the word
WHOLE_LINE = "none"

_SAMPLE_LINES = 200
_COMMA_IN_A_NUMBER = re.compile(r"(?<=\S )(0,\d+|\d{1,3}(,\d\d\d?)*,\d{3})(?!\S)")
_PADDED_COUNT = re.compile(r" +\d+( |$)")
# What Markdown, Excel, pandas, DOS or a database's shell puts around a table.
_FRAME = re.compile(
    r'^(```[a-z]*|"?sep=."?|(?=.{0,9}[-─]{3})[-+|: \t\u2500-\u257f]+|\x1a|(Name: .*, )?dtype: \w+'
    r"|\(\d+ rows?( affected)?\)|\d+ rows? (in set \(.*\)|selected\.)) *$",
    re.MULTILINE,
)


def table_lines(text: str) -> list[str]:
    """With empty lines in place of a frame, so that the others keep their numbers."""
    text = _FRAME.sub("", plain_line_ends(text))
    return (text.replace("│", "|") if text.lstrip().startswith("│") else text).split("\n")


def spread_sample(lines: Sequence[str]) -> list[str]:
    """Lines from all over the file, because a sorted file's first are not typical."""
    filled = [line for line in lines if line.strip(' \t;,|"')]
    return [line[:2000] for line in filled[:: len(filled) // _SAMPLE_LINES + 1]]


def find_separator(sample: Sequence[str], roles: list[str] | None) -> str:
    """One that sets a number apart on most lines: a delimiter, or else blanks."""
    if roles is not None and len(roles) == 1:
        return WHOLE_LINE
    lines = [_COMMA_IN_A_NUMBER.sub("0", line) for line in sample]
    rows = numbered_rows(lines, BLANKS)
    is_padded = sum(bool(_PADDED_COUNT.match(line)) for line in lines) > 0.9 * len(lines)
    # In "the, 5" and "the;1 234" blanks do as well as the delimiter, but are not the separator.
    for x in () if is_padded else likely_delimiters(lines):
        if 2 * len(numbered_rows([line for line in lines if x in line], x)) > len(rows):
            return x
    if roles is not None:
        return COUNT_THEN_LINE if roles[1:] == ["word"] else BLANKS
    if 2 * len(numbered_rows(lines, WHOLE_LINE)) > len(rows):
        return WHOLE_LINE
    first, second, last = (
        2 * sum(is_number(row[min(place, len(row) - 1)]) for row in rows) > len(rows)
        for place in (0, 1, -1)
    )
    return COUNT_THEN_LINE if first and not second and not last else BLANKS


def numbered_rows(sample: Sequence[str], separator: str) -> list[list[str]]:
    """The cells of those lines that have a number, each read on its own."""
    rows = (cells for line in sample for _, cells in split_rows([line], separator))
    return [cells for cells in rows if any(map(is_number, cells))]


def split_rows(lines: Sequence[str], separator: str) -> Iterator[NumberedRow]:
    """The rows that hold anything."""
    rows: Iterator[NumberedRow]
    if separator in DELIMITERS and _uses_quoting(lines, separator):
        reader = csv.reader((line + "\n" for line in lines), delimiter=separator)
        rows = ((reader.line_num, cells) for cells in reader)
    else:
        rows = ((number, _split(line, separator)) for number, line in enumerate(lines, 1))
    return (row for row in rows if "".join(row[1]).strip())


def trimmed(row: list[str]) -> list[str]:
    """Without the blank cells at its end."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return row[:end]


def _split(line: str, separator: str) -> list[str]:
    if separator == BLANKS:
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    if separator == COUNT_THEN_LINE:
        return [*re.split("[ \t]", line.lstrip(" \t"), maxsplit=1), ""][:2]
    return [line.strip(' \t";')] if separator == WHOLE_LINE else line.split(separator)


def _uses_quoting(lines: Sequence[str], delimiter: str) -> bool:
    """Whether quotes enclose cells, as in CSV, or are words, as a script prints them.

    Read as CSV, a quote that is a word swallows the rows up to the next one.
    """
    if any('"' in line for line in lines):
        rows = csv.reader((line + "\n" for line in lines), delimiter=delimiter, strict=True)
        with suppress(csv.Error):
            return not any("\n" in cell and delimiter in cell for cells in rows for cell in cells)
    return False
