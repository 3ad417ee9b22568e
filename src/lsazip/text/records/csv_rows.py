"""CSV and TSV, in the rows that pandas gives. A TSV file may leave its quotation marks bare."""

from __future__ import annotations

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from typing import IO, Any

from lsazip.errors import InputError
from lsazip.text.decoding import DAMAGE
from lsazip.text.reading import plain_suffix
from lsazip.text.records.base import (
    Converter,
    RecordFields,
    RecordNotes,
    check_fields,
    field_choices,
)
from lsazip.text.records.csv_header import FENCE, find_header
from lsazip.text.records.json_lines import as_json
from lsazip.text.records.text_format import PAUSE, BadRecord, Span, TextFormat

_SAMPLE_LINES = 100  # the header must be among them
_QUOTED = re.compile(r'"[^"]*"?')
_LONE_CR = "\udc0d"  # stands in for one, which the csv module would take for a line end


class CsvRows(TextFormat):
    name, suffixes, has_fields = "csv", (".csv", ".tsv"), True
    takes_notes = True
    _delimiter = ","

    def has_line_feed(self, sample: str) -> bool:
        """Excel for the Mac ends rows with CR, and the lines inside a cell with LF."""
        outside = _QUOTED.sub("", sample)
        return "\n" in (outside if "\r" in outside else sample)

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        csv.field_size_limit(max(csv.field_size_limit(), self.longest))
        top: list[str] = []
        has_paused = False
        for line in lines:
            top += [line] if line else []
            has_paused = not line and self._has_header(top)
            if has_paused or len(top) == _SAMPLE_LINES:
                break
            if not line:
                yield PAUSE
        if not "".join(top).strip():
            return
        self._read_header(top)
        if self._body and DAMAGE in (above := "".join(top[: self._body])):
            number = next(number for number, line in enumerate(top, 1) if DAMAGE in line)
            raise InputError(f"line {number} {self.text.describe_damage(above)}")
        # Put back: the rest of the sample, or what a stray quotation mark took in.
        self._lines, self._ahead = lines, deque(top[self._body :] + [""] * has_paused)
        if self._body:
            yield "".join(top[: self._body]), None
        is_fenced = top[0].startswith(FENCE)
        # Most rows are one well-formed line, and need nothing but a reader that is given it.
        given: list[str] = []
        simple = csv.reader(iter(given.pop, None), **self._dialect, strict=True)
        while (row := self._ahead.popleft() if self._ahead else next(lines, None)) is not None:
            if is_fenced and row.rstrip() == FENCE:
                yield row, None
                continue
            given.append(row)
            try:
                cells = next(simple)
            except (csv.Error, IndexError):
                cells = []
            is_simple = len(cells) == self._width and not row.isspace()
            yield (row, cells[self._column]) if is_simple else self._row(row)

    def fits(self, suffix: str) -> bool:
        if suffix == plain_suffix(self.file_name) or suffix not in self.suffixes:
            return True
        return (self._delimiter == "\t") == (suffix == ".tsv")

    def noted_header(self, notes: RecordNotes) -> str:
        names = notes.flat_names()
        if any(map(self._layout.places_of, names)):
            notes.refuse_key(self.file_name)
        return self._extended(self.header, names)

    def noted(self, raws: list[str], notes: RecordNotes) -> list[str]:
        return list(map(self._extended, raws, zip(*notes.columns.values(), strict=True)))

    def rows(self, texts: list[str], raw: Any) -> list[RecordFields]:
        names = self._layout.names if raw else []
        if len(set(names)) < len(names):
            raise InputError(f"{self.file_name}: two columns have one name, so it stays a table")
        return [dict(zip(names, chain(self._cells(row), repeat("")), strict=False)) for row in raw]

    @classmethod
    def new_converter(cls, stream: IO[bytes], suffix: str) -> Converter:
        return _CsvConverter(stream, "\t" if suffix == ".tsv" else ",")

    def _cells(self, raw: str) -> list[str]:
        """Of a row that has been read before."""
        with suppress(csv.Error):
            cells = next(csv.reader([raw], **self._dialect, strict=True))
            if len(cells) == self._width:
                return cells
        lines = self.lines_of(raw)
        return self._quoted_row(lines[0], partial(next, iter(lines[1:]), None))[1] or []

    def _extended(self, raw: str, values: Iterable[object]) -> str:
        """A short row is filled first, and one with empty cells to spare loses those."""
        body, line = raw.rstrip("\r\n"), io.StringIO()
        spare = len(self._cells(raw)) - self._width
        csv.writer(line, delimiter=self._delimiter, lineterminator="").writerow(["", *values])
        filled = (
            body.rsplit(self._delimiter, spare)[0] if spare > 0 else body + self._delimiter * -spare
        )
        return filled + line.getvalue() + raw[len(body) :]

    def _has_header(self, top: list[str]) -> bool:
        """A title alone may have come before the pause."""
        try:
            self._read_header(top)
        except InputError:
            return False
        return True

    def _read_header(self, top: list[str]) -> None:
        usual = "," if plain_suffix(self.file_name) == ".csv" else "\t"
        header = find_header(list(map(_hide_lone_cr, top)), usual, self.field)
        places = [0] if self.field is None else header.places_of(self.field)
        if not places:
            raise InputError(
                f"no column is named {self.field!r}: {field_choices(header.names)}. If line "
                f"{header.first + 1} is not the header, remove the lines above the one that is"
            )
        if len(places) > 1:
            raise InputError(f"{len(places)} columns are named {self.field!r}")
        self.header = "".join(top[header.first : header.end])
        self._layout, self._column = header, places[0]
        self._delimiter, self._width = header.delimiter, len(header.names)
        self._is_padded = header.is_padded
        self._dialect: Any = {"delimiter": header.delimiter, "skipinitialspace": header.is_padded}
        self._body = 0 if self.field is None else header.end

    def _next_line(self) -> str | None:
        return self._ahead.popleft() if self._ahead else next(self._lines, None)

    def _row(self, line: str) -> Span:
        if '"' in line:
            taken, cells, spare = self._quoted_row(line, self._next_line)
            raw = "".join(taken)
            self._ahead.extendleft(reversed(spare))
        elif self._delimiter in line or line.strip():
            raw, cells = line, self._bare_cells(line)
        else:
            return line, None
        if cells is None:
            return raw, BadRecord("is not a row of the table: a quotation mark is not closed")
        if len(cells) > self._width and any(cells[self._width :]):
            fault = f"it has {len(cells)} cells, and the header has {self._width}"
            return raw, BadRecord(f"is not a row of the table: {fault}")
        return raw, cells[self._column] if self._column < len(cells) else ""

    def _bare_cells(self, line: str) -> list[str]:
        cells = line.rstrip("\r\n").split(self._delimiter)
        return [cell.lstrip(" ") for cell in cells] if self._is_padded else cells

    def _quoted_row(
        self, line: str, next_line: Callable[[], str | None]
    ) -> tuple[list[str], list[str] | None, list[str]]:
        """Its lines, its cells if it is well formed, and the lines that were read beyond it.

        A row of several lines must be quoted strictly, or a stray mark would join rows.
        """
        taken, may_be_bare = [line], self._is_bare_row(line)

        def feed() -> Iterator[str]:
            yield line
            while (more := next_line()) is not None:
                if not more:
                    continue  # a pause, which cannot end a row
                taken.append(more)
                if len(taken) == 2 and may_be_bare and self._width > 1 and self._is_bare_row(more):
                    return
                yield more

        cells = self._parse(feed(), strict=True)
        if cells is not None and (len(cells) >= self._width or not may_be_bare):
            return taken, cells, []
        if may_be_bare:
            return [line], self._bare_cells(line), taken[1:]
        rest = iter([line, ""])
        cells = self._parse(rest, strict=False)
        return [line], cells if next(rest, None) is not None else None, taken[1:]

    def _is_bare_row(self, line: str) -> bool:
        return self._delimiter == "\t" and line.count("\t") == self._width - 1

    def _parse(self, lines: Iterator[str], strict: bool) -> list[str] | None:
        rows = csv.reader(map(_hide_lone_cr, lines), **self._dialect, strict=strict)
        try:
            return [cell.replace(_LONE_CR, "\r") for cell in next(rows)]
        except csv.Error:
            return None


class _CsvConverter(Converter):
    def __init__(self, stream: IO[bytes], delimiter: str) -> None:
        self._stream, self._delimiter = stream, delimiter
        self._names: list[str] = []

    def write(self, rows: list[RecordFields], notes: RecordNotes | None) -> None:
        if notes:
            for row, note in zip(rows, notes.objects(), strict=True):
                row.update(zip(notes.flat_names(), note.values(), strict=True))
        text, is_first = io.StringIO(), not self._names
        self._names = self._names or list(dict.fromkeys(chain.from_iterable(rows)))
        check_fields(rows, self._names)
        table = csv.DictWriter(text, self._names, delimiter=self._delimiter)
        if is_first and rows:
            table.writeheader()
        table.writerows({name: _as_cell(value) for name, value in row.items()} for row in rows)
        self._stream.write(text.getvalue().encode("utf-8", "backslashreplace"))


def _as_cell(value: object) -> object:
    return as_json(value).strip('"') if isinstance(value, dict | list | bytes) else value


def _hide_lone_cr(line: str) -> str:
    if "\r" not in line:
        return line
    body = line.rstrip("\r\n")
    return body.replace("\r", _LONE_CR) + line[len(body) :]
