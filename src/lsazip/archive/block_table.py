"""The table that ends an archive of several blocks: where each lies, and its bytes and lines."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

from lsazip.archive.frames import MAX_PAYLOAD
from lsazip.errors import DamagedError
from lsazip.varint import pack_varint, unpack_varint

FOOTER = struct.Struct("<I")  # the length of the payload, by which it is found from the end


class TableRow(NamedTuple):
    """An independent block, with the frames that follow it up to the next one."""

    length: int  # in the file
    size: int  # of the data
    lines: int  # line feeds in the data
    ends_line: bool


class TableWriter:
    def __init__(self, header_fields: bytes) -> None:
        self._rows = bytearray([len(header_fields)]) + header_fields
        self._latest: TableRow | None = None
        self._n_rows = 0

    @property
    def is_due(self) -> bool:
        """A table is only a short cut, so one that would not fit a frame is left out."""
        return self._n_rows > 1 and len(self._rows) < MAX_PAYLOAD - 64

    def start_row(self) -> None:
        if len(self._rows) < MAX_PAYLOAD:
            self._rows += self._packed_row()
        self._latest = TableRow(0, 0, 0, False)
        self._n_rows += 1

    def count(self, length: int, size: int, lines: int, ends_line: bool) -> None:
        """Add a frame to the latest row."""
        if row := self._latest:
            ends_line = ends_line if size else row.ends_line
            self._latest = TableRow(
                row.length + length, row.size + size, row.lines + lines, ends_line
            )

    def payload(self) -> bytes:
        rows = bytes(self._rows) + self._packed_row()
        return rows + FOOTER.pack(len(rows) + FOOTER.size)

    def _packed_row(self) -> bytes:
        if not (row := self._latest):
            return b""
        return b"".join(map(pack_varint, (row.length, row.size, 2 * row.lines + row.ends_line)))


def unpack_table(payload: bytes) -> tuple[bytes, list[TableRow]]:
    """The fields of the archive's header, and the rows."""
    if len(payload) <= FOOTER.size or len(payload) <= FOOTER.size + payload[0]:
        raise DamagedError("damaged: the table of blocks is incomplete")
    start = 1 + payload[0]
    return payload[1:start], list(_rows(payload[start : -FOOTER.size]))


def _rows(data: bytes) -> Iterator[TableRow]:
    at = 0
    while at < len(data):
        length, at = unpack_varint(data, at)
        size, at = unpack_varint(data, at)
        lines, at = unpack_varint(data, at)
        yield TableRow(length, size, lines >> 1, bool(lines & 1))
