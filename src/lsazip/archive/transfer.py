"""Reading and writing any binary file, including raw ones that do only part of what is asked."""

from __future__ import annotations

import errno
import io
import os
from collections.abc import Generator
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from typing_extensions import Buffer

CHUNK = 2**20


class Source(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Sink(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


class Counted:
    """A source that knows how many bytes it has given."""

    def __init__(self, source: Source) -> None:
        self.size = 0
        self._source = source

    def read(self, size: int, /) -> bytes:
        data = read_some(self._source, size)
        self.size += len(data)
        return data


class AppendedFile(io.FileIO):
    """A file that is added to, and can take back what was added."""

    def __init__(self, path: str) -> None:
        super().__init__(path, "ab")
        self._start = self._end = os.fstat(self.fileno()).st_size

    def write(self, data: Buffer, /) -> int:
        written = super().write(data)
        self._end += written
        return written

    def take_back(self) -> None:
        if os.fstat(self.fileno()).st_size == self._end:  # or else another writer's bytes would go
            self.truncate(self._start)


def byte_view(data: Buffer) -> memoryview:
    """The bytes of a contiguous buffer of any shape. TypeError for anything else."""
    with memoryview(data) as view:
        return view.cast("B") if view.nbytes else memoryview(b"")


def read_some(source: Source, size: int) -> bytes:
    """At most `size` bytes, and none only at the end."""
    data = source.read(size)
    if data is None:  # a non-blocking file with nothing yet, which must not pass for its end
        raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
    return data


def read_chunks(source: Source) -> Generator[bytes, None, None]:
    while chunk := read_some(source, CHUNK):
        yield chunk


def write_all(sink: Sink, data: bytes) -> None:
    while data:
        written = sink.write(data)
        if written is None and isinstance(sink, io.RawIOBase):
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        data = b"" if written is None else data[written:]
