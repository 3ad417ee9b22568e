"""Arrays that move to the disk as they grow, and the memory that training may use."""

from __future__ import annotations

import errno
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from numbers import Real
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import LimitError
from lsazip.system.new_file import named_errors
from lsazip.system.resources import usable_memory

# Called with a description and the amount of work, if known; yields what to call with each amount.
Stages = Callable[[str, int | None], AbstractContextManager[Callable[[int], object]]]

PIECE_BYTES = 1 << 20
BLOCK = 1 << 17  # rows or n-grams that are handled at once
START_BYTES = 48 << 20  # Python and numpy
_FIXED_BYTES = 96 << 20  # and the LSA's tables, and the blocks in hand
_LEAST_LIMIT = 128 << 20
_HELD_BYTES = 1 << 18  # of an array that stays in memory
_LEAST_PART = 4 << 20
WORD_BYTES = 200  # the memory that each different word takes, at the peak


def no_stages(description: str, total: int | None) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _amount: None)


class Spool:
    """An array that is written from start to end, and read in slices.

    `format` is a code of the struct module. Each item is `width` of those.
    """

    def __init__(self, file: IO[bytes], folder: str, format: str, width: int) -> None:
        self.format = format
        self._file, self._folder, self._length = file, folder, 0
        self._item = np.dtype(format if width == 1 else (format, width))
        self.close = weakref.finalize(self, file.close)  # the disk is freed once nothing needs it

    def __len__(self) -> int:
        return self._length

    def append(self, items: bytes | NDArray[Any]) -> None:
        self.write(self._length, items)

    def write(self, start: int, items: bytes | NDArray[Any]) -> None:
        with named_errors(f"a temporary file in {self._folder}"):
            self._file.seek(start * self._item.itemsize)
            if memoryview(items).nbytes > _HELD_BYTES:  # type: ignore[arg-type]
                self._file.fileno()  # moves it to the disk now, and not after copying `items`
            size = self._file.write(items)  # type: ignore[arg-type]
        self._length = max(self._length, start + size // self._item.itemsize)

    def read(self, start: int = 0, count: int | None = None) -> NDArray[Any]:
        """Fewer items than `count` come back at the end."""
        left = max(self._length - start, 0)
        items = np.empty(left if count is None else min(count, left), self._item)
        self.read_into(start, items)
        return items

    def read_into(self, start: int, items: NDArray[Any]) -> None:
        self._file.seek(start * self._item.itemsize)
        self._file.readinto(items)  # type: ignore[attr-defined]

    def pieces(self) -> Iterator[Any]:
        step = PIECE_BYTES // self._item.itemsize
        return (self.read(start, step) for start in range(0, len(self), step))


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
        self.part_bytes = self.spare_bytes  # for the one large array that is held at a time

    @property
    def spare_bytes(self) -> int:
        return self.memlimit - _FIXED_BYTES

    def hold_words(self, n_words: int) -> None:
        """Set aside the memory for a vocabulary."""
        if n_words * WORD_BYTES > self.memlimit - START_BYTES:
            raise LimitError(
                f"the vocabulary has passed {n_words:,} words, which is more than fit in "
                f"{self.memlimit >> 20:,} MiB of memory: raise --memlimit"
            )
        self.part_bytes = max(self.spare_bytes - n_words * WORD_BYTES, _LEAST_PART)

    def spool(self, format: str, width: int = 1) -> Spool:
        file = SpooledTemporaryFile(_HELD_BYTES, dir=self.folder)  # noqa: SIM115
        spool = Spool(file, self.folder, format, width)
        self.callback(spool.close)
        return spool

    def spooled(self, blocks: Iterable[NDArray[Any]], format: str) -> Spool:
        spool = self.spool(format)
        for block in blocks:
            spool.append(np.ascontiguousarray(block, format))
        return spool


class ContextBlock:
    """Some contexts in a row, and their n-grams. Each span is a first number and a count."""

    def __init__(self, first_context: int, sizes: NDArray[np.uint32], first_ngram: int) -> None:
        self.sizes = sizes
        self.contexts = first_context, len(sizes)
        self.ngrams = first_ngram, int(sizes.sum(dtype=np.int64))

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """The context of each n-gram, counted within the block."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    def read(self, of_ngrams: Spool) -> NDArray[Any]:
        return of_ngrams.read(*self.ngrams)

    def spread(self, of_contexts: Spool) -> NDArray[Any]:
        """For each n-gram, the value of its context."""
        return of_contexts.read(*self.contexts).take(self.owners)

    def sums(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """For each context, the sum of the values of its n-grams."""
        return np.bincount(self.owners, values, len(self.sizes)).astype(float, copy=False)


def context_blocks(sizes: Spool) -> Iterator[ContextBlock]:
    """Blocks of about BLOCK n-grams, from the number of n-grams of each context."""
    context = ngram = 0
    for start in range(0, len(sizes), BLOCK):
        piece = sizes.read(start, BLOCK)
        ends = np.cumsum(piece, dtype=np.int64)
        cuts = np.searchsorted(ends, np.arange(BLOCK, ends[-1], BLOCK))
        for part in filter(len, np.split(piece, cuts)):
            yield (block := ContextBlock(context, part, ngram))
            context, ngram = sum(block.contexts), sum(block.ngrams)
