"""Writes long tables as they are made, a batch of rows at a time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lsazip._core.lookup.number_rows import format_rows
from lsazip.report.escaping import csv_cell, visible

_DATA_PLACES = 9
_SUFFIXES = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".npy": "npy"}


class CellStyle(NamedTuple):
    """How a table shows a column. CSV and JSON have more places, if it has any."""

    places: int = 0
    width: int = 0


class Labels(NamedTuple):
    """A column whose values are among a few `cells`, from `RowWriter.cells`."""

    cells: list[bytes]
    numbers: ArrayLike = 0


class RowWriter:
    """As a "table", "csv", "json" or "jsonl". Call `finish` after the last rows."""

    def __init__(self, stream: IO[bytes], format: str, columns: Mapping[str, CellStyle]) -> None:
        self._stream, self._format, self._columns = stream, format, columns
        self._is_json, self._has_begun = format in ("json", "jsonl"), False

    def cells(self, values: Iterable[object]) -> list[bytes]:
        """Each value as this format writes it. Users' text stays text."""
        spell = json.dumps if self._is_json else csv_cell if self._format == "csv" else _table_cell
        return [spell(value).encode("utf-8", "backslashreplace") for value in values]

    def write(self, size: int, values: Mapping[str, ArrayLike | Labels]) -> None:
        """`size` rows. A single number stands for a whole column of it."""
        if not size:
            return
        matrix, is_table = np.empty((len(self._columns), size)), self._format == "table"
        layouts: list[tuple[bytes, int, int, list[bytes] | None]] = []
        (befores, end), fixed = self._punctuation(), b""
        for before, (name, style) in zip(befores, self._columns.items(), strict=True):
            value = values[name]
            cells, numbers = value if isinstance(value, Labels) else (None, value)
            places, width = style if is_table else (style.places and _DATA_PLACES, 0)
            fixed += before.encode()
            if cells is None and not is_table and not any(np.asarray(numbers).strides):
                fixed += b"%.*f" % (places, np.asarray(numbers).flat[0])  # the same in every row
            else:
                matrix[len(layouts)] = numbers
                layouts.append((fixed, places, width, cells))
                fixed = b""
        infinite = b"null" if self._is_json else b"inf"
        rows = format_rows(matrix[: len(layouts)], layouts, fixed + end.encode(), infinite)
        if not self._has_begun:
            rows = self._header() + (rows[1:] if self._format == "json" else rows)
        self._stream.write(rows)
        self._has_begun = True

    def finish(self) -> None:
        header = b"" if self._has_begun else self._header()
        self._stream.write(header + b"\n]\n" * (self._format == "json"))

    def _header(self) -> bytes:
        if self._format == "table":
            names = [name.rjust(style.width) for name, style in self._columns.items()]
            return f"{'  '.join(names)}\n{'  '.join('-' * len(name) for name in names)}\n".encode()
        if self._format == "csv":
            return f"{','.join(self._columns)}\n".encode()
        return b"[" * (self._format == "json")

    def _punctuation(self) -> tuple[list[str], str]:
        """What comes before each value of a row, and after the last."""
        first, *rest = self._columns
        if not self._is_json:
            return ["", *["," if self._format == "csv" else "  "] * len(rest)], "\n"
        start, end = (",\n  {", "}") if self._format == "json" else ("{", "}\n")
        return [f'{start}"{first}": ', *(f', "{name}": ' for name in rest)], end


def token_format(path: str, output_format: str, *suffixes: str) -> str:
    """The format of --per-token: that of its suffix or, for standard output, like the rows'."""
    if path == "-":
        return "jsonl" if output_format in ("json", "jsonl") else "csv"
    if (format := _SUFFIXES.get(Path(path).suffix.lower())) not in suffixes or not format:
        names = " or ".join(f".{suffix}" for suffix in suffixes)
        raise ValueError(f"--per-token needs a name that ends in {names}, not {path}")
    return format


def _table_cell(value: object) -> str:
    return visible(str(value))
