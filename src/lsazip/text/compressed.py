"""Compressed files, read to their very end."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeAlias

import lsazip

_Decompressor: TypeAlias = bz2.BZ2Decompressor | lzma.LZMADecompressor
_READ_BYTES = 1 << 16


class _Streams(io.RawIOBase):
    """Streams one after another, with zeros allowed between them.

    `bz2.open` and `lzma.open` stop in silence at what does not start like a stream.
    """

    def __init__(self, file: IO[bytes], new: Callable[[], _Decompressor]) -> None:
        self._file, self._new, self._decompressor = file, new, new()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while filled < len(buffer) and (data := self._input()) is not None:
            part = self._decompressor.decompress(data, len(buffer) - filled)
            buffer[filled : filled + len(part)] = part
            filled += len(part)
        return filled

    def close(self) -> None:
        self._file.close()
        super().close()

    def _input(self) -> bytes | None:
        """What to give the decompressor next, or None at the end of the file."""
        if self._decompressor.eof:
            return self._start_next()
        if not self._decompressor.needs_input:
            return b""
        if data := self._file.read(_READ_BYTES):
            return data
        raise EOFError("the file is cut short")

    def _start_next(self) -> bytes | None:
        data = self._decompressor.unused_data
        while not (data := data.lstrip(b"\0")):
            if not (data := self._file.read(_READ_BYTES)):
                return None
        self._decompressor = self._new()
        return data


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": lambda path: _Streams(path.open("rb"), bz2.BZ2Decompressor),
    ".xz": lambda path: _Streams(path.open("rb"), lzma.LZMADecompressor),
    ".lsz": lambda path: lsazip.open(path, "rb"),
}
