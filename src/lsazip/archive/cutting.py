"""Data that comes in pieces of any size, cut into blocks."""

from __future__ import annotations

from collections.abc import Iterator

from lsazip.archive.wide_text import HEAD_SIZE, wide_encoding

NEARBY = 4  # a block gives up at most this part of its size, to end with a line


class Cutter:
    """The blocks do not depend on how the data was cut into pieces."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._buffer = bytearray()  # never shrinks, since fresh pages cost more than the copying
        self._size = 0
        self._kept = b""  # waits in place of the buffer, which spares two copies if no more comes
        self._head = b""
        self.is_wide = False  # the data is UTF-16 or UTF-32, so its blocks do not end with lines

    def add(self, view: memoryview) -> Iterator[bytes]:
        """The blocks that are now known not to be the last."""
        if len(self._head) < HEAD_SIZE:
            self._head += view[: HEAD_SIZE - len(self._head)]
            self.is_wide = wide_encoding(self._head) is not None
        whole = view.obj if type(view.obj) is bytes and len(view.obj) == len(view) else None
        start = 0
        self._append(memoryview(self._kept))
        self._kept = b""
        while self._size + len(view) - start > self._limit:
            if whole and self._size <= start:  # so all that waits is in `whole` as well
                start, self._size = start - self._size, 0
                end = self._block_end(whole, start)
                yield whole[start:end]
            else:
                end = start + self._limit - self._size
                self._append(view[start:end])
                yield self._take(self._block_end(self._buffer, 0))
            start = end
        if whole and self._size == 0:
            self._kept = whole[start:]
        else:
            self._append(view[start:])

    def rest(self) -> bytes:
        kept, self._kept = self._kept, b""
        return kept or self._take(self._size)

    def _block_end(self, data: bytes | bytearray, start: int) -> int:
        """Where the block at `start` ends. It may look only at the bytes that it could hold."""
        stop = start + self._limit
        nearby = 0 if self.is_wide else self._limit // NEARBY
        return data.rfind(b"\n", stop - nearby, stop) + 1 or stop

    def _append(self, view: memoryview) -> None:
        fits = min(len(view), len(self._buffer) - self._size)
        memoryview(self._buffer)[self._size : self._size + fits] = view[:fits]
        self._buffer += view[fits:]
        self._size += len(view)

    def _take(self, size: int) -> bytes:
        with memoryview(self._buffer) as view:
            block = view[:size].tobytes()
            self._size -= size
            view[: self._size] = view[size : size + self._size]
        return block
