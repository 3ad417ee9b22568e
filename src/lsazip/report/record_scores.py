"""What `lsazip score` prints, a batch at a time: rows, tokens, or the records themselves."""

from __future__ import annotations

import codecs
import csv
import io
import json
import math
import warnings
from collections import Counter
from functools import lru_cache
from typing import IO, Any

import numpy as np

from lsazip._core.lookup.number_rows import format_rows
from lsazip.errors import InputError
from lsazip.ngrams.scores import perplexity
from lsazip.report.escaping import spreadsheet_text, visible
from lsazip.scoring.record_scores import Scored
from lsazip.text.reading import plain_line_ends

# Each column's places after the point, and its width, in a table.
_COLUMNS = {
    "record": (0, 8),
    "tokens": (0, 6),
    "unseen": (0, 6),
    "bits": (2, 10),
    "perplexity": (2, 12),
    "bits_per_byte": (4, 13),
}
_DATA_PLACES = 9
_CELLS_KEPT = 1 << 16
_TOKEN_COLUMNS = ["record", "position", "token", "bits", "ngram", "unseen"]


class RowWriter:
    """One row for each record, as "table", "csv", "json" or "jsonl". `named` adds the file."""

    def __init__(self, stream: IO[bytes], format: str, named: bool) -> None:
        self._stream, self._format, self._named = stream, format, named
        self._started = False

    def write(self, scored: Scored) -> None:
        scores = scored.scores
        totals, sizes = scores.totals, scores.sizes
        if not len(totals):
            return
        numbers = scored.batch.first + np.arange(len(totals))
        counts = numbers, totals["tokens"], totals["unseen"]
        values = np.column_stack(
            [*counts, totals["bits"], scores.perplexities, totals["bits"] / sizes]
        )
        befores, end = self._around(scored.reader.name)
        columns = [
            (_bytes(before), places, width)
            if self._format == "table"
            else (_bytes(before), places and _DATA_PLACES, 0)
            for before, (places, width) in zip(befores, _COLUMNS.values(), strict=True)
        ]
        rows = format_rows(values, columns, _bytes(end), b"null" if self._is_json else b"inf")
        if not self._started:
            rows = self._header() + (rows.removeprefix(b",") if self._format == "json" else rows)
        self._stream.write(rows)
        self._started = True

    def finish(self) -> None:
        header = b"" if self._started else self._header()
        self._stream.write(header + (b"\n]\n" if self._format == "json" else b""))

    @property
    def _is_json(self) -> bool:
        return self._format in ("json", "jsonl")

    def _header(self) -> bytes:
        if self._format == "table":
            names = [name.rjust(width) for name, (_, width) in _COLUMNS.items()]
            names += ["file"] * self._named
            return _bytes(f"{'  '.join(names)}\n{'  '.join('-' * len(name) for name in names)}\n")
        if self._format == "csv":
            return _csv([["file"] * self._named + [*_COLUMNS]])
        return b"[" if self._format == "json" else b""

    def _around(self, file: str) -> tuple[list[str], str]:
        """What comes before each number of a row, and after the last."""
        others = len(_COLUMNS) - 1
        if self._format == "table":
            return ["", *["  "] * others], f"  {visible(file)}\n" if self._named else "\n"
        if self._is_json:
            first, *rest = (f'"{name}": ' for name in _COLUMNS)
            named = f'"file": {json.dumps(file)}, ' if self._named else ""
            start, end = (",\n  {", "}") if self._format == "json" else ("{", "}\n")
            return [start + named + first, *(f", {name}" for name in rest)], end
        named = f"{_csv_cell(file)}," if self._named else ""
        return [named, *[","] * others], "\n"


class TokenWriter:
    """One row for each token, as "csv" or "jsonl"."""

    def __init__(self, stream: IO[bytes], format: str, named: bool) -> None:
        self._stream, self._named, self._is_csv = stream, named, format == "csv"
        # Few values make up most cells, and spelling each anew would take most of the time.
        self._cell = lru_cache(_CELLS_KEPT, typed=True)(_csv_cell if self._is_csv else json.dumps)
        if self._is_csv:
            stream.write(_csv([["file"] * named + _TOKEN_COLUMNS]))

    def write(self, scored: Scored) -> None:
        cell, file = self._cell, self._cell(scored.reader.name)
        if self._is_csv:
            start, row = f"{file}," * self._named, f"%s%d,%d,%s,%.{_DATA_PLACES}f,%s,%s\n"
        else:
            start = "{" + f'"file": {file}, ' * self._named
            row = '%s"record": %d, "position": %d, "token": %s, '
            row += f'"bits": %.{_DATA_PLACES}f, "ngram": %s, "unseen": %s}}\n'
        rows = [
            row % (start, record, position, cell(token), bits, cell(ngram), cell(unseen))
            for record, scores in enumerate(scored.scores.details or (), scored.batch.first)
            for position, (token, bits, ngram, unseen) in enumerate(scores, 1)
        ]
        text = _bytes("".join(rows))
        self._stream.write(text if self._is_csv else text.replace(b'"bits": inf', b'"bits": null'))


class RecordFilter:
    """Passes on the records with a perplexity between two bounds, in their file's own encoding."""

    def __init__(self, stream: IO[bytes], above: float | None, below: float | None) -> None:
        self._stream, self._above, self._below = stream, above, below
        self._header: str | None = None
        self._encoders: dict[str, codecs.IncrementalEncoder] = {}
        self._encodings: list[str] = []  # in which more than ASCII was written
        self._reader: object = None
        self._last = ""  # the record that was written last

    def write(self, scored: Scored) -> None:
        reader, perplexities = scored.reader, scored.scores.perplexities
        chosen = perplexities > (-math.inf if self._above is None else self._above)
        if self._below is not None:
            chosen &= perplexities < self._below
        raws = scored.batch.raw_records()
        kept = [raws[index] for index in np.flatnonzero(chosen).tolist()]
        if self._header is None:
            self._header = reader.header
            # Spreadsheets need the mark to read a table as UTF-8.
            has_mark = bool(reader.header) and reader.has_utf8_mark
            kept.insert(0, "\ufeff" * has_mark + reader.header)
        elif reader.header.rstrip() != self._header.rstrip():
            raise InputError(f"{reader.name} has other columns than the files before it")
        if text := "".join(kept):
            if reader is not self._reader and self._last:
                text = _missing_break(self._last, reader.kind == "paragraphs") + text
            self._reader, self._last = reader, kept[-1]
            self._stream.write(self._encoded(text, reader.encoding, reader.name))

    def _encoded(self, text: str, encoding: str, file: str) -> bytes:
        encoder = codecs.getincrementalencoder(encoding)()
        data = self._encoders.setdefault(encoding, encoder).encode(text)
        if encoding not in self._encodings and not (data.isascii() and len(data) == len(text)):
            if self._encodings:
                warnings.warn(
                    f"the output mixes encodings: {file} is in {encoding}, after records in "
                    f"{self._encodings[-1]}",
                    stacklevel=2,
                )
            self._encodings.append(encoding)
        return data


def _missing_break(record: str, blank_line: bool) -> str:
    """What keeps the last record of one file apart from the first of the next."""
    ending = plain_line_ends(record[len(record.rstrip()) :])
    return "\n" * (1 + blank_line - ending.count("\n"))


class RunningTotal:
    def __init__(self) -> None:
        self._sums: Counter[str] = Counter()

    def write(self, scored: Scored) -> None:
        totals, sizes = scored.scores.totals, scored.scores.sizes
        self._sums.update(
            {name: totals[name].sum().item() for name in ("tokens", "unseen", "bits")}
        )
        self._sums.update(records=len(totals), bytes=int(sizes.sum()))

    def row(self) -> dict[str, object]:
        sums = self._sums
        return {name: sums[name] for name in ("records", "tokens", "unseen", "bits")} | {
            "perplexity": perplexity(sums["bits"], sums["tokens"]) if sums["tokens"] else None,
            "bits_per_byte": sums["bits"] / sums["bytes"] if sums["bytes"] else None,
        }

    def json_line(self) -> bytes:
        row = {name: None if value == math.inf else value for name, value in self.row().items()}
        return _bytes(json.dumps(row) + "\n")


def _csv_cell(value: object) -> str:
    cell = spreadsheet_text(value) if isinstance(value, str) else value
    return _csv([[cell, ""]]).decode()[:-2]


def _csv(rows: list[list[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return _bytes(text.getvalue())


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
