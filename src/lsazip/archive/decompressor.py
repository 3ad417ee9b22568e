"""An archive that comes in pieces, and data out as soon as it is checked."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lsazip.archive.decoding import BlockDecoder, sound_data
from lsazip.archive.frame_reader import FrameBuffer
from lsazip.archive.guard import Guard
from lsazip.archive.transfer import byte_view

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.archive.dictionaries import Dictionaries


class Decompressor:
    """Decompresses one archive that comes in pieces, as `lzma.LZMADecompressor` does.

    A block that needs more than `memlimit` bytes of memory raises LimitError.
    """

    def __init__(
        self, *, memlimit: int | None = None, dictionary: Dictionaries | None = None
    ) -> None:
        self._decoder = BlockDecoder(1, memlimit, None, dictionary)
        self._guard = Guard(self._decoder.close)
        self._frames = FrameBuffer()
        self._ready = memoryview(b"")

    @property
    def eof(self) -> bool:
        """Whether all of the archive's data has been returned. Until then it may be cut short."""
        return self._finished and not self._ready and not self._guard.failure

    @property
    def needs_input(self) -> bool:
        """False if `decompress(b"")` may return more."""
        return not self._ready and self._frames.missing > 0

    @property
    def unused_data(self) -> bytes:
        """What followed the end of the archive."""
        return bytes(self._frames.data) if self.eof else b""

    def decompress(self, data: Buffer, max_length: int = -1) -> bytes:
        """Take more of the archive. Return checked data: at most `max_length` bytes, if that is
        not negative."""
        room = operator.index(max_length)
        with self._guard.lock:  # while another thread decodes the last block, it looks like the end
            if self.eof:
                raise EOFError("already at the end of the archive")
            with byte_view(data) as view, self._guard:
                self._frames.data += view
                return b"".join(self._take(room))

    def _take(self, room: int) -> Iterator[memoryview]:
        while self._refill() and room:
            piece = self._ready if room < 0 else self._ready[:room]
            self._ready = self._ready[len(piece) :]
            room -= len(piece)
            yield piece

    @property
    def _finished(self) -> bool:
        return bool(self._frames.before and self._frames.before.last)

    def _refill(self) -> bool:
        """Decode blocks until there is data to return, if the input so far holds any."""
        while not self._ready and not self._finished:
            block = self._frames.take()
            if block is None:
                break
            self._ready = memoryview(b"".join(sound_data(self._decoder.add(block))))
        return bool(self._ready)
