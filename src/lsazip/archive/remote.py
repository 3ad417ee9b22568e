"""A file of fsspec's, where each read is a request, so that reads must be few and exact."""

from __future__ import annotations

import io
import sys
from collections import deque
from typing import Any

from lsazip.archive.frames import CHECK

LEAST_REQUEST, MOST_GUESSED = 2**15, 2**24  # bytes. Requests double while reading goes straight on
KEPT_REPLIES = 3
LOCAL_COPIES = ("all", "mmap", "parts")  # caches that a user has asked for


class RemoteFile(io.RawIOBase):
    """Goes round the file's own cache, which fetches megabytes ahead of every read."""

    def __init__(self, file: Any) -> None:
        self.file, self.name = file, file.path
        self._position: int = file.tell()
        self._size: int = file.size
        self._replies: deque[tuple[int, bytes]] = deque(maxlen=KEPT_REPLIES)
        self._guess, self._next = LEAST_REQUEST, 0
        self._expected, self._at_once = range(0), False

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def expect(self, start: int, stop: int | None, at_once: bool) -> None:
        self._expected = range(start - CHECK.size, stop or self._size)
        self._at_once = at_once

    def read(self, size: int = -1, /) -> bytes:
        if self._position >= self._size:
            return b""
        size = self._size if size < 0 else size
        kept = (r for r in reversed(self._replies) if 0 <= self._position - r[0] < len(r[1]))
        start, data = next(kept, None) or self._fetch(size)
        piece = data[self._position - start : self._position - start + size]
        self._position += len(piece)
        return piece

    def _fetch(self, size: int) -> tuple[int, bytes]:
        start = self._position
        self._guess = min(2 * self._guess, MOST_GUESSED) if start == self._next else LEAST_REQUEST
        stop = min(start + max(size, self._guess), self._size)
        if start in self._expected:
            stop = self._expected.stop if self._at_once else min(stop, self._expected.stop)
        elif stop == self._size:  # the table is found backwards from the end
            start = max(min(start, stop - LEAST_REQUEST), 0)
        try:
            reply = start, self.file._fetch_range(start, stop)
        except ValueError:  # the server gives only whole files
            reply = 0, self.file._fetch_range(0, self._size)
        self._replies.append(reply)
        self._next = stop
        return reply


def unless_remote(file: Any) -> Any:
    """`file`, or a RemoteFile in its place."""
    spec = sys.modules.get("fsspec.spec")
    if spec and isinstance(file, spec.AbstractBufferedFile) and file.size and file.seekable():
        return file if getattr(file.cache, "name", "") in LOCAL_COPIES else RemoteFile(file)
    return file


def expect(source: object, start: int, stop: int | None, *, at_once: bool) -> None:
    """Tell a remote file that the frames from `start` to `stop` come next, and whether to fetch
    them `at_once`. A `stop` of None is the end of the file."""
    if isinstance(source, RemoteFile):
        source.expect(start, stop, at_once)
