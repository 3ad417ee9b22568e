"""Writes gzip as a series of members, which threads can compress side by side."""

from __future__ import annotations

import gzip
import io
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO, Any

MEMBER_BYTES = 1 << 20
_LEVEL = 4  # at gzip's own 6, compressing takes three times as long as all the rest of a filter


class GzipMembers(io.RawIOBase):
    """A member ends with the write that brings it to `member_bytes`. Closing leaves `file` open."""

    def __init__(self, file: IO[bytes], threads: int = 1, member_bytes: int = MEMBER_BYTES) -> None:
        self._file, self._member_bytes = file, member_bytes
        self._pool, self._ahead = ThreadPoolExecutor(threads), 2 * (threads - 1)
        self._members: deque[Future[bytes]] = deque()
        self._held, self._size = bytearray(), 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._held += data
        self._size += len(data)
        if len(self._held) >= self._member_bytes:
            self._end_member(self._ahead)
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            with self._pool:
                self._end_member(0)

    def _end_member(self, ahead: int) -> None:
        if self._held or not self._size:  # no data is one empty member
            self._members.append(self._pool.submit(gzip.compress, self._held, _LEVEL, mtime=0))
            self._held = bytearray()
        while len(self._members) > ahead:
            self._file.write(self._members.popleft().result())
