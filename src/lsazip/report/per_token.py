"""The per-token results of `measure`, as CSV, JSON lines or a NumPy array."""

from __future__ import annotations

from typing import IO

import numpy as np

from lsazip.report.row_writer import CellStyle, Labels, RowWriter
from lsazip.scoring.per_token import PerToken


def write_per_token(costs: PerToken, format: str, stream: IO[bytes]) -> None:
    types = np.dtype([(name, column.dtype) for name, column in costs.columns(slice(0, 0)).items()])
    if format == "npy":
        header = {"descr": types.descr, "fortran_order": False, "shape": (len(costs),)}
        np.lib.format.write_array_header_1_0(stream, header)
        for part in costs.parts():
            stream.write(np.rec.fromarrays(list(costs.columns(part).values()), types).tobytes())
        return
    styles = {name: CellStyle(places=name.endswith("bits")) for name in types.names or ()}
    writer = RowWriter(stream, format, styles)
    tokens = writer.cells(map(costs.vocabulary.text, costs.types.tolist()))
    flags = writer.cells((0, 1) if format == "csv" else (False, True))
    for part in costs.parts():
        labels = {
            "token": Labels(tokens, costs.type_of(part)),
            "new": Labels(flags, costs.new[part]),
        }
        writer.write(part.stop - part.start, {**costs.columns(part), **labels})
