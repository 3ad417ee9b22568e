"""Reading an archive's data as a file."""

from __future__ import annotations

import io
import os
import sys
from typing import TYPE_CHECKING, Any

from lsazip.archive.guard import Forked, Guard
from lsazip.archive.reading import read_data
from lsazip.archive.transfer import is_seekable, path_of
from lsazip.system.forks import ForkWatcher

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.archive.transfer import File


class _UnsharedFile(io.FileIO):
    """Keeps its position to itself. The system's is shared with every child that is forked."""

    _position = 0

    def read(self, size: int, /) -> bytes:  # type: ignore[override]
        data = os.pread(self.fileno(), size, self._position)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence == io.SEEK_END:
            offset += super().seek(0, whence)
        self._position = offset + (self._position if whence == io.SEEK_CUR else 0)
        return self._position

    def tell(self) -> int:
        return self._position


class FileReader(io.RawIOBase, ForkWatcher):
    def __init__(self, file: File, threads: int | None, memlimit: int | None) -> None:
        path = path_of(file, "read")
        self.file: Any = file
        if path is not None:
            regular = sys.platform != "win32" and os.path.isfile(path)  # noqa: PTH113
            self.file = (_UnsharedFile if regular else io.FileIO)(path)
            self._owned = True
        self._limits = threads, memlimit
        self._start = self.file.tell() if self.seekable() else 0
        self._guard = Guard()
        self._begin()
        ForkWatcher.__init__(self)

    _owned = False

    def _begin(self) -> None:
        self._blocks = read_data(self.file, *self._limits)
        self._block = memoryview(b"")
        self._block_start = self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return is_seekable(self.file)

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Buffer, /) -> int:
        with memoryview(buffer) as view, self._guard:
            piece = self._advance(len(view))
            view[: len(piece)] = piece
            return len(piece)

    def readall(self) -> bytes:
        with self._guard:
            return b"".join(iter(lambda: self._advance(sys.maxsize), b""))

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence not in (io.SEEK_SET, io.SEEK_CUR, io.SEEK_END):
            raise ValueError(f"invalid whence: {whence}")
        with self._guard:
            if whence == io.SEEK_END:
                self._skip_to(sys.maxsize)
            target = max(offset if whence == io.SEEK_SET else self._position + offset, 0)
            if target < self._block_start:
                self._blocks.close()
                self.file.seek(self._start)
                self._begin()
            self._position = min(self._position, target)
            self._skip_to(target)
            return self._position

    def close(self) -> None:
        if hasattr(self, "_blocks") and not isinstance(self._guard.failure, Forked):
            self._blocks.close()
        super().close()
        if self._owned:
            self.file.close()

    def after_fork(self) -> None:
        if not isinstance(self.file, _UnsharedFile | io.BytesIO):
            self._guard.failure = Forked("reading the file would move the parent's position in it")

    def _skip_to(self, target: int) -> None:
        while self._position < target and self._advance(target - self._position):
            pass

    def _advance(self, size: int) -> memoryview:
        """The next bytes, at most `size`, and none only at the end."""
        while self._position == self._block_start + len(self._block):
            data = next(self._blocks, None)
            if data is None:
                break
            self._block, self._block_start = memoryview(data), self._position
        piece = self._block[self._position - self._block_start :][:size]
        self._position += len(piece)
        return piece
