"""Takes one field from each record of JSON lines or of CSV.

An empty string among the lines is a pause in the input. It comes out as None among the records.
"""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from lsazip.errors import InputError

Record = tuple[str, str]  # its text, and all its characters in the file

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50  # how far down the header may be
_LISTED_NAMES = 12
_ARRAY_START = re.compile(r"\s*\[\s*(\{|$)")
_OPEN_QUOTE = re.compile(r' *"(?:[^"]|"")*+')
_BYTE_ORDER_MARK = "\ufeff"  # which `cat` leaves at the start of a line


def json_records(lines: Iterable[str], field: str) -> Iterator[Record | None]:
    """Blank lines are no records. `field` may be a path, such as "page.text"."""
    decode = json.JSONDecoder(strict=False, parse_int=float).decode
    number = 0
    for line in lines:
        if not line:
            yield None
            continue
        number += 1
        if line.isspace():
            continue
        if number == 1 and _ARRAY_START.match(line):
            raise InputError("is one JSON array: give a record on each line, as jq -c '.[]' does")
        try:
            record = decode(line.removeprefix(_BYTE_ORDER_MARK))
        except json.JSONDecodeError as error:
            fault = f"{error.msg}, at character {error.pos + 1}"
            raise InputError(f"line {number} is not one whole JSON record: {fault}") from None
        except RecursionError:
            raise InputError(f"line {number} is nested too deeply") from None
        if not isinstance(record, dict):
            raise InputError(f"line {number} is not a JSON object: each line must hold one")
        text = record[field] if field in record else _nested(record, field, number)
        if not isinstance(text, str):
            raise InputError(f"line {number}: the field {field!r} does not hold a string")
        yield text, line


def _nested(record: dict[str, Any], field: str, number: int) -> object:
    value: object = record
    for key in field.split("."):
        if not isinstance(value, dict) or key not in value:
            raise InputError(f"line {number} has no field {field!r}: {_choices(record)}")
        value = value[key]
    return value


def csv_records(
    lines: Iterator[str], field: str, longest: int
) -> tuple[str, Iterator[Record | None]]:
    """The header, which is the first line that names `field`, and the rows below it."""
    csv.field_size_limit(max(csv.field_size_limit(), longest))
    top = []
    for line in islice(filter(None, lines), _TITLE_LINES):
        top.append(line)
        for delimiter, names in _readings(line):
            if (column := _column(names, field)) is not None:
                return line, _rows(lines, len(top) + 1, delimiter, column, len(names))
    if filled := [line for line in top if not line.isspace()]:
        names = max((_readings(line)[0][1] for line in filled[:5]), key=len)
        raise InputError(f"no column is named {field!r}: {_choices(names)}")
    return "", iter(())


def _readings(line: str) -> list[tuple[str, list[str]]]:
    """The line's cells under each delimiter, those with the most cells first."""
    readings = [
        (delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
        for delimiter in _DELIMITERS
    ]
    return sorted(readings, key=lambda reading: -len(reading[1]))


def _column(names: list[str], field: str) -> int | None:
    exact = [place for place, name in enumerate(names) if name == field]
    wanted = field.strip().casefold()
    alike = [place for place, name in enumerate(names) if name.strip().casefold() == wanted]
    if len(places := exact or alike) > 1:
        raise InputError(f"{len(places)} columns are named {field!r}")
    return places[0] if places else None


def _rows(
    lines: Iterator[str], number: int, delimiter: str, column: int, width: int
) -> Iterator[Record | None]:
    taken: list[str] = []
    ahead: list[str] = []

    def following() -> str:
        ahead.extend(islice(filter(None, lines), 1))
        return "".join(ahead)

    def feed() -> Iterator[str]:
        for line in lines:
            ahead.append(line)
            while ahead:
                taken.append(line := ahead.pop())
                is_tsv_row = delimiter == "\t" and len(taken) == 1
                yield _requoted(line, width, following) if is_tsv_row and '"' in line else line

    # Strict, or a stray quote would silently join rows.
    rows = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in rows:
            raw = "".join(taken)
            if not raw:
                yield None
            elif raw.strip(f"{delimiter} \r\n"):
                if len(cells) <= column or any(cells[width:]):
                    raise csv.Error(f"it has {len(cells)} cells, and the header has {width}")
                yield cells[column], raw
            number += len(taken) - taken.count("")
            taken.clear()
    except csv.Error as error:
        raise InputError(f"line {number} is not a row of the table: {error}") from None


def _requoted(line: str, width: int, following: Callable[[], str]) -> str:
    """Many TSV files quote nothing, so a cell may start with a quotation mark of its own text.

    Such a line is a whole row by its tabs. If the mark stays open, the next line is one too.
    """
    cells = line.rstrip("\r\n").split("\t")
    if len(cells) != width:
        return line
    for cell in cells:
        if (opened := _OPEN_QUOTE.match(cell)) and (rest := cell[opened.end() :]) != '"':
            if rest or not (after := following()) or after.count("\t") == width - 1:
                return "\t".join('"' + each.replace('"', '""') + '"' for each in cells)
            break
    return line


def _choices(names: Iterable[str]) -> str:
    listed = ", ".join(repr(name[:40]) for name in islice(names, _LISTED_NAMES))
    return f"choose --field from {listed}" if listed else "it has none"
