"""Per-token results as CSV, JSON lines or a NumPy array."""

from __future__ import annotations

import json
from pathlib import Path
from typing import IO

import numpy as np

from lsazip._core.tokenize.token_lines import format_lines
from lsazip.report.escaping import spreadsheet_text
from lsazip.scoring.per_token import PerToken

_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".npy": "npy"}
_RECORD = np.dtype(
    [("position", "i8"), ("offset", "i8"), ("token", "u4"), ("new", "?"), ("bits", "f8")]
)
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
        _write_array(costs, stream)
        return
    if format == "csv":
        stream.write(_CSV_HEADER)
    pieces, cell = (_CSV_PIECES, _csv_cell) if format == "csv" else (_JSON_PIECES, json.dumps)
    cells = [cell(costs.vocabulary.text(id)).encode() for id in costs.types.tolist()]
    for part in costs.parts():
        offsets, new, bits = costs.offsets[part], costs.new[part].view(np.uint8), costs.bits[part]
        types = costs.type_of(part)
        stream.write(format_lines(pieces, part.start, offsets, cells, types, new, bits))


def _write_array(costs: PerToken, stream: IO[bytes]) -> None:
    header = {"descr": _RECORD.descr, "fortran_order": False, "shape": (len(costs),)}
    np.lib.format.write_array_header_1_0(stream, header)
    for part in costs.parts():
        columns = (costs.offsets, costs.ids, costs.new, costs.bits)
        fields = [np.arange(part.start, part.stop), *(column[part] for column in columns)]
        stream.write(np.rec.fromarrays(fields, _RECORD).tobytes())


def _csv_cell(token: str) -> str:
    if token.isalnum():
        return token
    # Spreadsheets of some countries split at semicolons, so quote all but plain words.
    return '"' + spreadsheet_text(token).replace('"', '""') + '"'
