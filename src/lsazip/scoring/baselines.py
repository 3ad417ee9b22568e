"""What real compressors make of a file's bytes, to set beside the codelengths of its tokens."""

from __future__ import annotations

import bz2
import lzma
import zlib
from collections.abc import Callable, Sequence
from typing import Protocol

import lsazip
from lsazip.rows import Row
from lsazip.scoring.ranking import TOTAL

_STEP_BYTES = 1 << 18  # between chances for Ctrl-C
_GZIP_FRAMING = 31


class _Compressor(Protocol):
    def compress(self, data: bytes, /) -> bytes: ...

    def flush(self) -> bytes: ...


def _xz(size: int) -> _Compressor:
    # Level 9 sets up a 64 MiB dictionary, which would cost a small file far more than its bytes.
    options = {"id": lzma.FILTER_LZMA2, "preset": 9, "dict_size": min(max(size, 4096), 1 << 26)}
    return lzma.LZMACompressor(filters=[options])


COMPRESSORS: dict[str, Callable[[int], _Compressor]] = {
    "gzip -9": lambda size: zlib.compressobj(9, wbits=_GZIP_FRAMING),
    "bzip2 -9": lambda size: bz2.BZ2Compressor(9),
    "xz -9": _xz,
    "lsazip": lambda size: lsazip.Compressor(),
}


def compress_files(compressor: str, files: Sequence[tuple[str, bytes]]) -> list[Row]:
    """A row for each of `files`, given as its name and its bytes."""
    rows = []
    for name, data in files:
        stream = COMPRESSORS[compressor](len(data))
        starts = range(0, len(data), _STEP_BYTES)
        size = sum(len(stream.compress(data[start : start + _STEP_BYTES])) for start in starts)
        rows.append(_row(name, compressor, len(data), size + len(stream.flush())))
    return rows


def total(rows: Sequence[Row]) -> Row:
    """The sum of one compressor's `rows`."""
    size, compressed = (sum(row[name] for row in rows) for name in ("bytes", "compressed_bytes"))
    return {**_row(TOTAL, rows[0]["compressor"], size, compressed), "files": len(rows)}


def _row(file: str, compressor: str, size: int, compressed: int) -> Row:
    return {
        "file": file,
        "compressor": compressor,
        "bytes": size,
        "compressed_bytes": compressed,
        "bits_per_byte": 8 * compressed / size,
    }
