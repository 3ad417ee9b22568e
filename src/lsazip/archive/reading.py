"""Archive in, data out."""

from __future__ import annotations

import io
import operator
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from lsazip.archive.blocks import block_memory, codec_of, decode_block
from lsazip.archive.frame_reader import FrameBuffer, FrameReader
from lsazip.archive.frames import Frame
from lsazip.archive.guard import Guard
from lsazip.archive.pipeline import Pipeline, Progress
from lsazip.archive.transfer import Source, byte_view
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.errors import LsazipError

if TYPE_CHECKING:
    from typing_extensions import Buffer


def read_data(
    source: Source,
    threads: int | None = None,
    memlimit: int | None = None,
    progress: Progress | None = None,
) -> Generator[bytes, None, None]:
    """The checked data of `source`, a block at a time. Closing the generator stops its threads."""
    return _decode_all(FrameReader(source), Pipeline(threads, memlimit), progress)


def _decode_all(
    frames: FrameReader, pipeline: Pipeline[bytes], progress: Progress | None
) -> Generator[bytes, None, None]:
    try:
        while True:
            try:
                frame = frames.read()
                codec = frame and codec_of(frame)
            except LsazipError:
                yield from pipeline.drain()  # what precedes the damage is sound
                raise
            if frame is None:
                break
            yield from _decode(frame, codec or None, pipeline, progress)
            if frames.paused:
                yield from pipeline.drain()
        yield from pipeline.drain()
    finally:
        pipeline.close()


def _decode(
    frame: Frame, codec: Codec | None, pipeline: Pipeline[bytes], progress: Progress | None
) -> Iterator[bytes]:
    def work(checkpoint: Checkpoint) -> bytes:
        data = decode_block(frame, codec, checkpoint)
        if progress:
            progress(frame.length)
        return data

    return pipeline.add(work, frame.size, block_memory(codec, frame.size))


def decompress(data: Buffer, *, threads: int | None = None, memlimit: int | None = None) -> bytes:
    """The data of an archive, or of several that are joined end to end.

    `memlimit` bounds the decoder's memory and not the result. To bound that too, use `open`.
    """
    if data is None:  # which BytesIO would take for no bytes
        raise TypeError("a bytes-like object is required, not 'NoneType'")
    return b"".join(read_data(io.BytesIO(data), threads, memlimit))


class Decompressor:
    """Decompresses one archive that comes in pieces, as `lzma.LZMADecompressor` does.

    A block that needs more than `memlimit` bytes of memory raises LimitError.
    """

    def __init__(self, *, memlimit: int | None = None) -> None:
        self._pipeline: Pipeline[bytes] = Pipeline(1, memlimit)
        self._guard = Guard(self._pipeline.close)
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
        if self.eof:
            raise EOFError("already at the end of the archive")
        with byte_view(data) as view, self._guard:
            self._frames.data += view
            pieces = []
            while self._refill() and room:
                piece = self._ready if room < 0 else self._ready[:room]
                self._ready = self._ready[len(piece) :]
                room -= len(piece)
                pieces.append(piece)
            return b"".join(pieces)

    @property
    def _finished(self) -> bool:
        return bool(self._frames.before and self._frames.before.last)

    def _refill(self) -> bool:
        """Decode blocks until there is data to return, if the input so far holds any."""
        while not self._ready and not self._finished:
            block = self._frames.take()
            if block is None:
                break
            self._ready = memoryview(
                b"".join(_decode(block, codec_of(block), self._pipeline, None))
            )
        return bool(self._ready)
