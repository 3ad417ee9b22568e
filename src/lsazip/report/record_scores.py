"""What `lsazip score` prints, a batch at a time: rows, tokens, or the records themselves."""

from __future__ import annotations

import csv
import io
import json
import math
from collections import Counter
from functools import lru_cache
from typing import IO, Any

import numpy as np

from lsazip._core.lookup.number_rows import format_rows
from lsazip.ngrams.scores import perplexity
from lsazip.report.escaping import spreadsheet_text, visible
from lsazip.scoring.record_scores import Scored
from lsazip.text.records.writing import RecordWriter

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
        numbers = np.asarray(scored.batch.numbers[: len(totals)])
        counts = numbers, totals["tokens"], totals["unseen"]
        values = np.column_stack(
            [*counts, totals["bits"], scores.perplexities, totals["bits"] / sizes]
        )
        befores, end = self._around(scored.batch.file.name)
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
        cell, file = self._cell, self._cell(scored.batch.file.name)
        if self._is_csv:
            start, row = f"{file}," * self._named, f"%s%d,%d,%s,%.{_DATA_PLACES}f,%s,%s\n"
        else:
            start = "{" + f'"file": {file}, ' * self._named
            row = '%s"record": %d, "position": %d, "token": %s, '
            row += f'"bits": %.{_DATA_PLACES}f, "ngram": %s, "unseen": %s}}\n'
        rows = [
            row % (start, record, position, cell(token), bits, cell(ngram), cell(unseen))
            for record, scores in zip(
                scored.batch.numbers, scored.scores.details or (), strict=False
            )
            for position, (token, bits, ngram, unseen) in enumerate(scores, 1)
        ]
        text = _bytes("".join(rows))
        self._stream.write(text if self._is_csv else text.replace(b'"bits": inf', b'"bits": null'))


class RecordFilter:
    """Passes on the records with a perplexity between two bounds."""

    def __init__(self, writer: RecordWriter, above: float | None, below: float | None) -> None:
        self._writer, self._above, self._below = writer, above, below

    def write(self, scored: Scored) -> None:
        perplexities = scored.scores.perplexities
        chosen = perplexities > (-math.inf if self._above is None else self._above)
        if self._below is not None:
            chosen &= perplexities < self._below
        self._writer.write(scored.batch, chosen.tolist())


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
