"""The table of openers: the ways in which a text may be compressed, by suffix."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any, NamedTuple

import lsazip
from lsazip.errors import DamagedError
from lsazip.text.gzip_members import GzipMembers

UNPACKING_ERRORS = (OSError, EOFError, zlib.error, DamagedError)
_READ_BYTES = 1 << 16
_ZSTD_WINDOW_LOG = 31 if sys.maxsize > 2**32 else 30  # public dumps use zstd --long=31


class _Streams(io.RawIOBase):
    """Streams one after another, with zeros allowed between them.

    `bz2.open` and `lzma.open` stop in silence at what does not start like a stream.
    """

    def __init__(self, file: IO[bytes], new: Callable[[], Any], error: type[Exception]) -> None:
        self._file, self._new, self._decompressor, self._error = file, new, new(), error

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """It stops at the first data, which later damage would otherwise take with it."""
        part = b""
        while len(buffer) and not part and (data := self._input()) is not None:
            try:
                part = self._decompressor.decompress(data, len(buffer))
            except self._error as error:
                raise DamagedError(str(error)) from error
        buffer[: len(part)] = part
        return len(part)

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
        data: bytes = self._decompressor.unused_data
        while not (data := data.lstrip(b"\0")):
            if not (data := self._file.read(_READ_BYTES)):
                return None
        self._decompressor = self._new()
        return data


def _read_streams(
    new: Callable[[], Any], error: type[Exception], source: Path | IO[bytes]
) -> IO[bytes]:
    file = source.open("rb") if isinstance(source, Path) else source
    return io.BufferedReader(_Streams(file, new, error))


def _zstd() -> Any:
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def _read_zstd(path: Path | IO[bytes]) -> IO[bytes]:
    zstd = _zstd()
    options = {zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG}
    return _read_streams(partial(zstd.ZstdDecompressor, options=options), zstd.ZstdError, path)


def _write_zstd(file: IO[bytes]) -> Any:
    zstd = _zstd()
    return zstd.open(file, "wb", options={zstd.CompressionParameter.checksum_flag: 1})


class Opener(NamedTuple):
    """A way of packing. Closing what `write` returns must leave the stream under it open."""

    read: Callable[[Path | IO[bytes]], Any]
    write: Callable[[IO[bytes]], Any]


OPENERS: dict[str, Opener] = {
    ".gz": Opener(gzip.open, GzipMembers),
    ".bz2": Opener(
        partial(_read_streams, bz2.BZ2Decompressor, OSError),
        partial(bz2.BZ2File, mode="wb"),
    ),
    ".xz": Opener(
        partial(_read_streams, lzma.LZMADecompressor, lzma.LZMAError),
        partial(lzma.LZMAFile, mode="wb"),
    ),
    ".zst": Opener(_read_zstd, _write_zstd),
    ".lsz": Opener(lambda path: lsazip.open(path, "rb"), lambda file: lsazip.open(file, "wb")),
}
