"""Arrays that move to the disk as they grow, and the memory that training may use."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack
from numbers import Real
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lsazip.system.new_file import named_errors
from lsazip.system.resources import usable_memory

PIECE_BYTES = 1 << 20
BLOCK = 1 << 17  # rows or n-grams that are handled at once
START_BYTES = 48 << 20  # Python and numpy
_FIXED_BYTES = 96 << 20  # and the LSA's tables, and the blocks in hand
_LEAST_LIMIT = 128 << 20


class Spool:
    """An array that is written from start to end, and read in slices.

    `format` is a code of the struct module. Each item is `width` of those.
    """

    def __init__(self, file: IO[bytes], folder: str, format: str, width: int) -> None:
        self.format = format
        self._file, self._folder, self._size = file, folder, 0
        self._item = np.dtype(format if width == 1 else (format, width))

    def __len__(self) -> int:
        return self._size // self._item.itemsize

    def append(self, items: bytes | NDArray[Any]) -> None:
        with named_errors(f"a temporary file in {self._folder}"):
            self._file.seek(self._size)
            self._size += self._file.write(items)  # type: ignore[arg-type]

    def read(self, start: int = 0, count: int | None = None) -> NDArray[Any]:
        """Fewer items than `count` come back at the end."""
        self._file.seek(start * self._item.itemsize)
        data = self._file.read(-1 if count is None else count * self._item.itemsize)
        return np.frombuffer(data, self._item)

    def pieces(self) -> Iterator[Any]:
        step = PIECE_BYTES // self._item.itemsize
        return (self.read(start, step) for start in range(0, len(self), step))

    def close(self) -> None:
        self._file.close()


class Workspace(ExitStack):
    """Its temporary files have no names, so they vanish however the process ends."""

    def __init__(
        self, memlimit: int | None = None, folder: str | os.PathLike[str] | None = None
    ) -> None:
        super().__init__()
        if not isinstance(memlimit, Real | None):
            raise TypeError(f"memlimit is a number of bytes, such as 2 * 2**30, not {memlimit!r}")
        if folder is not None and not Path(folder).is_dir():
            raise FileNotFoundError(errno.ENOENT, "no such folder", os.fspath(folder))
        asked = usable_memory() // 2 if memlimit is None else int(min(memlimit, usable_memory()))
        self.memlimit = max(asked, _LEAST_LIMIT)
        self.folder = gettempdir() if folder is None else os.fspath(folder)

    @property
    def spare_bytes(self) -> int:
        return self.memlimit - _FIXED_BYTES

    def spool(self, format: str, width: int = 1) -> Spool:
        file = SpooledTemporaryFile(PIECE_BYTES // 4, dir=self.folder)  # noqa: SIM115
        return Spool(self.enter_context(file), self.folder, format, width)


def context_blocks(sizes: Spool) -> Iterator[tuple[int, NDArray[np.uint32], int, int]]:
    """Runs of contexts with about BLOCK n-grams, from the number of n-grams of each context.

    Yields the number of the first context, the sizes, and the first n-gram and how many follow.
    """
    context = ngram = 0
    for piece in sizes.pieces():
        ends = np.cumsum(piece, dtype=np.int64)
        cuts = np.searchsorted(ends, np.arange(BLOCK, ends[-1], BLOCK))
        for block in filter(len, np.split(piece, cuts)):
            count = int(block.sum(dtype=np.int64))
            yield context, block, ngram, count
            context, ngram = context + len(block), ngram + count
