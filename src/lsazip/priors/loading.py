"""The bytes of a stored file: a copy in memory, or else a mapping that notices any change."""

from __future__ import annotations

import mmap
import os
import stat
import weakref
from array import array
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from io import BufferedIOBase
from typing import TYPE_CHECKING, BinaryIO, TypeVar, cast

from lsazip.errors import DamagedError

if TYPE_CHECKING:
    from lsazip._core.runtime.bus_errors import WatchedMapping

T = TypeVar("T")

ALIGNMENT = 64  # every array starts on a cache line
LARGEST_COPY = 256 << 20  # of a model, beyond which sharing it is worth a check in every call
_LEAST_FOR_HUGE_PAGES = 4 << 20
_POPULATE = getattr(mmap, "MAP_POPULATE", 0)  # the checksum is about to read every page


class MappedFile:
    """Writing to the file, as `cp` does, would change `data`. Replacing its name does not."""

    def __init__(self, file: BinaryIO, resident: bool) -> None:
        self._descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self._descriptor).atexit = False
        self.has_name = os.fstat(self._descriptor).st_nlink > 0  # or nobody can write to it
        self._version = self._current_version()
        self._resident = resident
        if _POPULATE and resident:
            mapping = mmap.mmap(file.fileno(), 0, mmap.MAP_SHARED | _POPULATE, mmap.PROT_READ)
        else:
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.data = memoryview(mapping)
        self._watched: WatchedMapping | None = None

    def release_memory(self) -> None:
        """Unless it is to stay resident. Its pages come back from the file when they are read."""
        if not self._resident and hasattr(mmap, "MADV_DONTNEED"):
            cast(mmap.mmap, self.data.obj).madvise(mmap.MADV_DONTNEED)

    def check_unchanged(self, source: str) -> None:
        if self._current_version() != self._version or (self._watched and self._watched.is_lost):
            raise DamagedError(
                f"{source} was overwritten while it was in use: load it again. To replace a large"
                " model safely, write the new one beside it and rename that"
            )

    def checked(self, method: Callable[..., T], source: str) -> Callable[..., T]:
        """`method`, which now fails if the file changes before or during a call."""
        from lsazip._core.runtime.bus_errors import WatchedMapping

        watched = self._watched = self._watched or WatchedMapping(self.data)

        @wraps(method)
        def call(*args: object, **kwargs: object) -> T:
            self.check_unchanged(source)
            try:
                return watched.call(method, args, kwargs)
            finally:
                self.check_unchanged(source)

        return call

    def _current_version(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns


def contents(
    file: BinaryIO, map_above: int | None, resident: bool
) -> tuple[memoryview, MappedFile | None]:
    """The whole of a file. It is mapped only if it is larger than `map_above`, and can be."""
    status = os.fstat(file.fileno())
    if not stat.S_ISREG(status.st_mode) or not status.st_size:
        return memoryview(file.read()), None
    if map_above is not None and status.st_size > map_above:
        with suppress(OSError):
            mapped = MappedFile(file, resident)
            return mapped.data, mapped
    data = _aligned_memory(status.st_size)
    file.seek(0)
    return data[: cast(BufferedIOBase, file).readinto(data)].toreadonly(), None


def _aligned_memory(size: int) -> memoryview:
    """A large model is read at random, which is quicker on huge pages."""
    if size >= _LEAST_FOR_HUGE_PAGES and hasattr(mmap, "MADV_HUGEPAGE"):
        with suppress(OSError):
            pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
            pages.madvise(mmap.MADV_HUGEPAGE)
            return memoryview(pages)
    room = array("B", [0]) * (size + ALIGNMENT)
    return memoryview(room)[-room.buffer_info()[0] % ALIGNMENT :]
