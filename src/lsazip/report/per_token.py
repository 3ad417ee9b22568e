"""Per-token results as CSV, JSON lines or a NumPy array."""

from __future__ import annotations

import json
from pathlib import Path
from typing import IO

import numpy as np

from lsazip._core.token_lines import format_lines
from lsazip.analysis.per_token import PerToken
from lsazip.report.escaping import spreadsheet_text

_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".npy": "npy"}
_LINES_AT_ONCE = 1 << 16
_RECORD = [("position", "i8"), ("offset", "i8"), ("token", "u4"), ("new", "?"), ("bits", "f8")]
_CSV_HEADER = b"position,offset,token,new,bits\n"
_CSV_PIECES = (b"", b",", b",", b",0,", b",1,", b"\n")
_JSON_PIECES = (
    b'{"position": ',
    b', "offset": ',
    b', "token": ',
    b', "new": false, "bits": ',
    b', "new": true, "bits": ',
    b"}\n",
)


def per_token_format(path: str) -> str:
    """The format that the suffix of `path` asks for."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS:
        raise ValueError(f"--per-token needs a name that ends in .csv, .jsonl or .npy, not {path}")
    return _FORMATS[suffix]


def write_per_token(costs: PerToken, format: str, stream: IO[bytes]) -> None:
    if format == "npy":
        records = np.empty(len(costs), _RECORD)
        records["position"], records["offset"] = np.arange(len(costs)), costs.offsets
        records["token"], records["new"], records["bits"] = costs.ids, costs.new, costs.bits
        np.save(stream, records)
        return
    if format == "csv":
        stream.write(_CSV_HEADER)
    pieces, cell = (_CSV_PIECES, _csv_cell) if format == "csv" else (_JSON_PIECES, json.dumps)
    cells = [cell(costs.vocabulary.text(id)).encode() for id in costs.types.tolist()]
    offsets, type_of, new = costs.offsets, costs.type_of, costs.new.view(np.uint8)
    for start in range(0, len(costs), _LINES_AT_ONCE):
        part = slice(start, start + _LINES_AT_ONCE)
        bits = np.ascontiguousarray(costs.bits[part], np.float64)
        stream.write(
            format_lines(pieces, start, offsets[part], cells, type_of[part], new[part], bits)
        )


def _csv_cell(token: str) -> str:
    if token.isalnum():
        return token
    # Spreadsheets of some countries split at semicolons, so quote all but plain words.
    return '"' + spreadsheet_text(token).replace('"', '""') + '"'
