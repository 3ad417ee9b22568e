"""CSV and TSV, in the rows that pandas gives. A TSV file may leave its quotation marks bare."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterator

from lsazip.errors import InputError
from lsazip.text.reading import plain_suffix
from lsazip.text.records.csv_header import find_header
from lsazip.text.records.text_format import PAUSE, BadRecord, Span, TextFormat

_SAMPLE_LINES = 100  # the header must be among them
_QUOTED = re.compile(r'"[^"]*"?')
_LONE_CR = "\udc0d"  # stands in for one, which the csv module would take for a line end


class CsvRows(TextFormat):
    name, suffixes, has_fields = "csv", (".csv", ".tsv"), True

    def has_line_feed(self, sample: str) -> bool:
        """Excel for the Mac ends rows with CR, and the lines inside a cell with LF."""
        outside = _QUOTED.sub("", sample)
        return "\n" in (outside if "\r" in outside else sample)

    def spans(self, lines: Iterator[str]) -> Iterator[Span]:
        csv.field_size_limit(max(csv.field_size_limit(), self.longest))
        top: list[str] = []
        for line in lines:
            top += [line] if line else []
            if len(top) == _SAMPLE_LINES or (not line and self._has_header(top)):
                break
            if not line:
                yield PAUSE
        else:
            line = "\n"
        if not "".join(top).strip():
            return
        self._read_header(top)
        # Put back: the rest of the sample, or what a stray quotation mark took in.
        self._lines, self._ahead = lines, deque(top[self._body :] + [""] * (not line))
        if self._body:
            yield "".join(top[: self._body]), None
        while (row := self._next_line()) is not None:
            yield self._row(row)

    def _has_header(self, top: list[str]) -> bool:
        """A title alone may have come before the pause."""
        try:
            self._read_header(top)
        except InputError:
            return False
        return True

    def _read_header(self, top: list[str]) -> None:
        usual = "," if plain_suffix(self.file_name) == ".csv" else "\t"
        header = find_header(list(map(_hide_lone_cr, top)), self.field, usual)
        places = [0] if self.field is None else header.places_of(self.field)
        if len(places) > 1:
            raise InputError(f"{len(places)} columns are named {self.field!r}")
        self.header = "".join(top[header.first : header.end])
        self._layout, self._column = header, places[0]
        self._delimiter, self._width = header.delimiter, len(header.names)
        self._is_padded = header.is_padded
        self._body = 0 if self.field is None else header.end

    def _next_line(self) -> str | None:
        return self._ahead.popleft() if self._ahead else next(self._lines, None)

    def _row(self, line: str) -> Span:
        if '"' in line:
            raw, cells = self._quoted_row(line)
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

    def _quoted_row(self, line: str) -> tuple[str, list[str] | None]:
        """A row of several lines must be quoted strictly, or a stray mark would join rows."""
        taken, may_be_bare = [line], self._is_bare_row(line)

        def feed() -> Iterator[str]:
            yield line
            while (more := self._next_line()) is not None:
                taken.append(more)
                if len(taken) == 2 and may_be_bare and self._width > 1 and self._is_bare_row(more):
                    return
                yield more

        cells = self._parse(feed(), strict=True)
        if cells is not None and (len(cells) >= self._width or not may_be_bare):
            return "".join(taken), cells
        self._ahead.extendleft(reversed(taken[1:]))
        if may_be_bare:
            return line, self._bare_cells(line)
        rest = iter([line, ""])
        cells = self._parse(rest, strict=False)
        return line, cells if next(rest, None) is not None else None

    def _is_bare_row(self, line: str) -> bool:
        return self._delimiter == "\t" and line.count("\t") == self._width - 1

    def _parse(self, lines: Iterator[str], strict: bool) -> list[str] | None:
        rows = csv.reader(
            map(_hide_lone_cr, lines),
            delimiter=self._delimiter,
            skipinitialspace=self._is_padded,
            strict=strict,
        )
        try:
            return [cell.replace(_LONE_CR, "\r") for cell in next(rows)]
        except csv.Error:
            return None


def _hide_lone_cr(line: str) -> str:
    if "\r" not in line:
        return line
    body = line.rstrip("\r\n")
    return body.replace("\r", _LONE_CR) + line[len(body) :]
