"""Data that comes in pieces of any size, cut into blocks."""

from __future__ import annotations

from collections.abc import Iterator

NEARBY = 4  # a block gives up at most this part of its size, to end with a line


def block_end(data: bytes | bytearray, start: int, limit: int) -> int:
    """Where the block at `start` ends. It may look only at its `limit` bytes, and more follow."""
    stop = start + limit
    return data.rfind(b"\n", stop - limit // NEARBY, stop) + 1 or stop


class Cutter:
    """The blocks do not depend on how the data was cut into pieces."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._buffer = bytearray()  # never shrinks, since fresh pages cost more than the copying
        self._size = 0

    def add(self, view: memoryview) -> Iterator[bytes]:
        """The blocks that are now known not to be the last."""
        whole = view.obj if type(view.obj) is bytes and len(view.obj) == len(view) else None
        start = 0
        while self._size + len(view) - start > self._limit:
            if whole and self._size <= start:  # so all that waits is in `whole` as well
                start, self._size = start - self._size, 0
                end = block_end(whole, start, self._limit)
                yield whole[start:end]
            else:
                end = start + self._limit - self._size
                self._append(view[start:end])
                yield self._take(block_end(self._buffer, 0, self._limit))
            start = end
        self._append(view[start:])

    def rest(self) -> bytes:
        return self._take(self._size)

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
