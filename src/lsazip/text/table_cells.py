"""From the lines of a table, as people and spreadsheets save it, to cells and numbers."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, TypeAlias

from lsazip.errors import InputError
from lsazip.profile import MAX_TOKENS

if TYPE_CHECKING:
    from _csv import Reader

Row: TypeAlias = tuple[int, list[str]]  # a line number and its cells

DELIMITERS = ("\t", ";", ",", "|")
BLANKS = " "
COUNT_THEN_LINE = "uniq"  # as `uniq -c` writes: all that follows the count is the word
WHOLE_LINE = "none"

_LONGEST_NUMBER = 60
_GROUP_MARKS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\u2019_"
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_DECIMAL = re.compile(r"\d+\.\d+", re.ASCII)
_GROUPED = re.compile(
    rf"[-+]?[1-9]\d{{0,2}}(?P<mark>[.,{_GROUP_MARKS}])\d{{3}}(?P<more>(?P=mark)\d{{3}})*"
    r"(?P<fraction>(?!(?P=mark))[.,]\d+)?",
    re.ASCII,
)
_COMMA_IN_A_NUMBER = re.compile(r"(?<!\S)(0,\d+|\d{1,3}(,\d{3})+)(?!\S)")
_COUNT_THEN_LINE = re.compile(r"[ \t]*([^ \t]*)[ \t]?(.*)", re.DOTALL)
_PADDED_COUNT = re.compile(r" +\d+( |$)")


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this leaves form feeds and Unicode separators inside words."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def is_number(cell: str) -> bool:
    """Whether `cell` is written as a number, if perhaps not an acceptable one."""
    cell = cell.strip().removesuffix("%").rstrip()
    return len(cell) <= _LONGEST_NUMBER and bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def whole_number(cell: str, line: int, separator: str, name: str = "count") -> int:
    """The value of `cell`, which must be a whole number from 0 to 2^53."""
    if len(cell) < 16 and cell.isascii() and cell.isdigit():
        return int(cell)
    value = _number(cell, line, separator, name)
    if "%" in cell or value != value.to_integral_value():
        raise InputError(f"line {line}: the {name} {shown(cell)} is not a whole number")
    if value > MAX_TOKENS:
        raise InputError(f"line {line}: the {name} {shown(cell)} is above the limit of 2^53")
    return int(value)


def weight(cell: str, line: int, separator: str) -> float:
    """The value of `cell`, which may be a fraction or a percentage but not negative."""
    if separator != ";" and _DECIMAL.fullmatch(cell.strip()):
        value = float(cell.strip())
    else:
        value = float(_number(cell, line, separator, "value")) / (100 if "%" in cell else 1)
    if math.isinf(value):
        raise InputError(f"line {line}: the value {shown(cell)} is too large")
    return value


def shown(cell: str) -> str:
    """`cell` as a message quotes it."""
    cell = cell.strip() or cell
    return repr(cell if len(cell) <= 40 else cell[:37] + "...")


def _number(cell: str, line: int, separator: str, name: str) -> Decimal:
    if not is_number(cell):
        problem = f"{shown(cell)} is not a number" if cell.strip() else "is missing"
        raise InputError(f"line {line}: the {name} {problem}")
    text = cell.strip().removesuffix("%").rstrip()
    if grouped := _GROUPED.fullmatch(text):
        mark = grouped["mark"]
        # Where commas separate the cells, the decimal mark is the point.
        settled = grouped["more"] or grouped["fraction"] or mark in _GROUP_MARKS
        if settled or mark == separator:
            text = text.replace(mark, "")
        elif separator != "," or text.endswith("000"):
            raise InputError(
                f"line {line}: {shown(cell)} may be a fraction or have a thousands separator: "
                "write the numbers without one"
            )
    value = Decimal(text.replace(",", "."))
    if value < 0:
        raise InputError(f"line {line}: the {name} {shown(cell)} is negative")
    return value


def spread_sample(lines: Sequence[str], size: int = 200) -> list[str]:
    """Lines from all over the file, because a sorted file's first are not typical."""
    filled = [line for line in lines if line.strip(' \t;,|"')]
    return [line[:2000] for line in filled[:: len(filled) // size + 1]]


def find_separator(sample: Sequence[str]) -> str:
    """The separator that sets a number apart on the most lines."""
    if sum(bool(_PADDED_COUNT.match(line)) for line in sample) > 0.9 * len(sample):
        return BLANKS

    def score(separator: str) -> int:
        lines = sample
        if separator == ",":  # in "the 1,234" the comma separates nothing
            lines = [x for x in sample if " " not in x.strip() or not _COMMA_IN_A_NUMBER.search(x)]
        rows = (split_line(line, separator) for line in lines if separator in (BLANKS, *line))
        return sum(any(map(is_number, cells)) for cells in rows)

    scores = {separator: score(separator) for separator in (*DELIMITERS, BLANKS)}
    # In "the, 5" and "the;1 234" blanks do as well as the delimiter, but are not the separator.
    best = max(DELIMITERS, key=scores.__getitem__)
    return best if 2 * scores[best] > scores[BLANKS] else BLANKS


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, read on its own."""
    if separator == BLANKS:
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    if separator == COUNT_THEN_LINE:
        parts = _COUNT_THEN_LINE.fullmatch(line)
        assert parts is not None
        return list(parts.groups())
    if separator == WHOLE_LINE:
        return [line.strip(' \t";')]
    try:
        return next(_reader([line], separator))
    except csv.Error:
        return line.split(separator)


def split_rows(lines: Sequence[str], separator: str) -> Iterator[Row]:
    """The rows that hold anything."""
    if separator not in DELIMITERS:
        rows = ((number, split_line(line, separator)) for number, line in enumerate(lines, 1))
    elif _uses_quoting(lines, separator):
        reader = _reader(lines, separator)
        rows = ((reader.line_num, cells) for cells in reader)
    else:
        rows = ((number, line.split(separator)) for number, line in enumerate(lines, 1))
    return (row for row in rows if "".join(row[1]).strip())


def _reader(lines: Sequence[str], delimiter: str) -> Reader:
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=True)


def _uses_quoting(lines: Sequence[str], delimiter: str) -> bool:
    """Whether quotes enclose cells, as in CSV, or are words, as a script prints them.

    Read as CSV, a quote that is a word swallows the rows up to the next one.
    """
    if not any('"' in line for line in lines):
        return False
    try:
        rows = _reader(lines, delimiter)
        return not any("\n" in cell and delimiter in cell for cells in rows for cell in cells)
    except csv.Error:
        return False
