"""Reading and writing any binary file, including raw ones that do only part of what is asked."""

from __future__ import annotations

import errno
import io
import os
import select
import time
from collections.abc import Generator
from typing import IO, TYPE_CHECKING, Any, Protocol, TypeGuard, cast

if TYPE_CHECKING:
    from typing_extensions import Buffer

    File = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes]

CHUNK = 2**20
MOMENT = 0.005  # seconds


class ByteSource(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Sink(Protocol):
    def write(self, data: bytes, /) -> int | None: ...


class CountedSource:
    """A source that knows how many bytes it has given."""

    def __init__(self, source: ByteSource) -> None:
        self.size = 0
        self._source = source

    def read(self, size: int, /) -> bytes:
        return self._count(read_some(self._source, size))

    def read1(self, size: int, /) -> bytes:
        return self._count(read_ready(self._source, size))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)

    def _count(self, data: bytes) -> bytes:
        self.size += len(data)
        return data


def byte_view(data: Buffer) -> memoryview:
    """The bytes of a contiguous buffer of any shape. TypeError for anything else."""
    with memoryview(data) as view:
        return view.cast("B") if view.nbytes else memoryview(b"")


def read_some(source: ByteSource, size: int) -> bytes:
    """At most `size` bytes, and none only at the end."""
    data = source.read(size)
    if data is None:  # a non-blocking file with nothing yet, which must not pass for its end
        raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
    return data


def read_ready(source: ByteSource, size: int) -> bytes:
    """At most `size` bytes, without waiting for more than one. Nothing if the source has ended,
    or cannot be read in that way: `read_some` tells which."""
    if isinstance(source, io.RawIOBase):
        return read_some(source, size)
    try:
        return cast(io.BufferedIOBase, source).read1(size)
    except (AttributeError, io.UnsupportedOperation):
        return b""


def will_give(source: Any, guess: bool) -> bool:
    """Whether `source` has more, or ends, within a moment. Where the system cannot tell, `guess`
    is the answer."""
    try:
        return bool(select.select([source.fileno()], [], [], MOMENT)[0])
    except (AttributeError, OSError, ValueError):
        time.sleep(0 if guess else MOMENT)
        return guess


def is_seekable(source: object) -> TypeGuard[IO[bytes]]:
    return hasattr(source, "seekable") and source.seekable()


def read_at(file: IO[bytes], position: int, size: int) -> bytes:
    """`size` bytes, or fewer at the end of the file."""
    file.seek(position)
    data = b""
    while len(data) < size and (piece := read_some(file, size - len(data))):
        data += piece
    return data


def path_of(file: File, method: str) -> str | None:
    """The path, or None for a binary file that has `method`."""
    if isinstance(file, str | bytes | os.PathLike):
        return os.fsdecode(file)
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise TypeError(f"expected a path or a binary file, not {type(file).__name__}")
    return None


def read_chunks(source: ByteSource) -> Generator[bytes, None, None]:
    """The data as it comes. While a buffered read waits to fill its chunk, no handler would run
    for a signal that came between two pieces."""
    while chunk := read_ready(source, CHUNK) or read_some(source, CHUNK):
        yield chunk


def write_all(sink: Sink, data: bytes) -> None:
    while data:
        written = sink.write(data)
        if written is None and isinstance(sink, io.RawIOBase):
            raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
        data = b"" if written is None else data[written:]
