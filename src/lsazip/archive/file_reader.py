"""Reading an archive's data as a file."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from lsazip.archive.decoding import Decoder
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.guard import Forked, Guard
from lsazip.archive.reading import decode_frames
from lsazip.archive.seeking import Index, Mark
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
    _owned = False

    def __init__(self, file: File, new_decoder: Callable[[], Decoder]) -> None:
        path = path_of(file, "read")
        self.file: Any = file
        if path is not None:
            regular = sys.platform != "win32" and os.path.isfile(path)  # noqa: PTH113
            self.file = (_UnsharedFile if regular else io.FileIO)(path)
            self._owned = True
        self._new_decoder = new_decoder
        self._guard = Guard()
        self._index = Index(self.file) if self.seekable() else None
        self._frames = FrameReader(self.file)
        self._blocks = decode_frames(self._frames, new_decoder())
        self._block = memoryview(b"")
        self._block_start = self._position = 0
        ForkWatcher.__init__(self)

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
        if self._index is None:
            raise io.UnsupportedOperation("the archive's file cannot seek")
        with self._guard:
            if whence == io.SEEK_END:
                offset += self._index.find(sys.maxsize)[0]
            target = max(offset + (self._position if whence == io.SEEK_CUR else 0), 0)
            block_end = self._block_start + len(self._block)
            if not self._block_start <= target <= block_end:
                target, mark = self._index.find(target)
                if not mark.offset <= block_end <= target:  # or else reading on gets there as soon
                    self._restart(mark, target)
            self._position = target
            return target

    def close(self) -> None:
        if hasattr(self, "_blocks") and not isinstance(self._guard.failure, Forked):
            self._blocks.close()
        super().close()
        if self._owned:
            self.file.close()

    def after_fork(self) -> None:
        if not isinstance(self.file, _UnsharedFile | io.BytesIO):
            self._guard.failure = Forked("reading the file would move the parent's position in it")

    def _restart(self, mark: Mark, target: int) -> None:
        self._blocks.close()
        self._frames, first = mark.frames(self.file), target - mark.offset
        self._blocks = decode_frames(self._frames, self._new_decoder(), pause_at=first)
        self._block, self._block_start = memoryview(b""), mark.offset

    def _advance(self, size: int) -> memoryview:
        """The next bytes, at most `size`, and none only at the end."""
        while self._position >= self._block_start + len(self._block):
            data = next(self._blocks, None)
            if data is None:
                if not self._frames.has_grown():
                    break
                self._blocks = decode_frames(self._frames, self._new_decoder())
                continue
            self._block_start += len(self._block)
            self._block = memoryview(data)
        piece = self._block[self._position - self._block_start :][:size]
        self._position += len(piece)
        return piece
