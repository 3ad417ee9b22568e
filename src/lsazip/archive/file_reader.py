"""Reading an archive's data as a file."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.guard import Forked, Guard
from lsazip.archive.reading import decode_frames
from lsazip.archive.remote import expect, unless_remote
from lsazip.archive.seeking import Index, Mark
from lsazip.archive.shards import Shard, read_shard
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
    closed = False  # a plain attribute, since a buffer asks for it at every line
    _owned = False

    def __init__(
        self, file: File, new_decoder: Callable[[], BlockDecoder], shard: Shard | None
    ) -> None:
        path = path_of(file, "read")
        self.file: Any = unless_remote(file)
        self.is_remote = self.file is not file
        if path is not None:
            regular = sys.platform != "win32" and os.path.isfile(path)  # noqa: PTH113
            self.file = (_UnsharedFile if regular else io.FileIO)(path)
            self._owned = True
        self._new_decoder = new_decoder
        self._guard = Guard()
        self._index = Index(self.file) if not shard and is_seekable(self.file) else None
        self._frames = FrameReader(self.file)
        self._blocks = decode_frames(self._frames, new_decoder())
        if shard:
            self._blocks = read_shard(self.file, shard, new_decoder)
        self._is_fresh = True  # nothing was decoded since the last start
        self._block = memoryview(b"")
        self._block_start = self._position = 0
        ForkWatcher.__init__(self)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._index is not None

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
            raise io.UnsupportedOperation("a pipe or a shard cannot seek")
        with self._guard:
            if whence == io.SEEK_END:
                offset += self._index.find(sys.maxsize)[0]
            target = max(offset + (self._position if whence == io.SEEK_CUR else 0), 0)
            block_end = self._block_start + len(self._block)
            if not self._block_start <= target <= block_end:
                target, mark = self._index.find(target)
                # Unless reading on gets there as soon.
                if self.is_remote or not mark.offset <= block_end <= target:
                    self._restart(mark, target)
            self._position = target
            return target

    def expect(self, stop: int) -> None:
        """The data up to `stop` is read next. If that is the first since a seek, a remote file
        fetches just its blocks, in one request."""
        with self._guard:
            if self._index and self._is_fresh and stop > self._position:
                mark, last = self._index.find(self._position)[1], self._index.find(stop - 1)[0]
                beyond = self._index.after(last + 1)
                expect(self.file, mark.position, beyond and beyond.position, at_once=True)
                self._restart(mark, last)

    def close(self) -> None:
        if hasattr(self, "_blocks") and not isinstance(self._guard.failure, Forked):
            self._blocks.close()
        super().close()
        self.closed = True
        if self._owned:
            self.file.close()

    def after_fork(self) -> None:
        if not isinstance(self.file, _UnsharedFile | io.BytesIO):
            self._guard.failure = Forked("reading the file would move the parent's position in it")

    def _restart(self, mark: Mark, last: int) -> None:
        """No block after the one that holds byte `last` is begun until that one has been used."""

        def blocks() -> Generator[bytes, None, None]:  # which touches the file only when it is read
            self._frames = mark.frames(self.file)
            yield from decode_frames(self._frames, self._new_decoder(), pause_at=last - mark.offset)

        self._blocks.close()
        self._blocks, self._is_fresh = blocks(), True
        self._block, self._block_start = memoryview(b""), mark.offset

    def _advance(self, size: int) -> memoryview:
        """The next bytes, at most `size`, and none only at the end."""
        while self._position >= self._block_start + len(self._block):
            data, self._is_fresh = next(self._blocks, None), False
            if data is None:
                if not self._index or not self._frames.has_grown():
                    break
                self._blocks = decode_frames(self._frames, self._new_decoder())
                continue
            self._block_start += len(self._block)
            self._block = memoryview(data)
        piece = self._block[self._position - self._block_start :][:size]
        self._position += len(piece)
        return piece
