"""Archive in, data out."""

from __future__ import annotations

import io
import operator
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from lsazip.archive.blocks import Block, block_memory, decode_block
from lsazip.archive.frames import FrameParser
from lsazip.archive.guard import Guard
from lsazip.archive.pipeline import Pipeline, Progress
from lsazip.archive.transfer import Source, byte_view, read_some
from lsazip.codecs.codec import Checkpoint
from lsazip.errors import DamagedError, LsazipError

if TYPE_CHECKING:
    from typing_extensions import Buffer


def read_blocks(source: Source) -> Iterator[Block]:
    """The blocks, still coded, of the one or more archives that make up `source`."""
    parser = FrameParser()
    while True:
        if block := parser.next_block():
            yield block
            if block.last:
                parser = FrameParser(parser.offset)
        elif piece := read_some(source, parser.missing):
            parser.buffer += piece
        elif parser.started:
            end = parser.offset + len(parser.buffer)
            raise DamagedError(f"damaged: the archive is cut short at byte {end:,}")
        elif parser.offset == 0:
            raise DamagedError("empty, so not an lsazip archive, or damaged")
        else:
            return


def read_data(
    source: Source,
    threads: int | None = None,
    memlimit: int | None = None,
    progress: Progress | None = None,
) -> Generator[bytes, None, None]:
    """The checked data of `source`, a block at a time. Closing the generator stops its threads."""
    return _decode_all(read_blocks(source), Pipeline(threads, memlimit), progress)


def _decode_all(
    blocks: Iterator[Block], pipeline: Pipeline[bytes], progress: Progress | None
) -> Generator[bytes, None, None]:
    try:
        while True:
            try:
                block = next(blocks, None)
            except LsazipError:
                yield from pipeline.drain()  # what precedes the damage is sound
                raise
            if block is None:
                break
            yield from _decode(block, pipeline, progress)
        yield from pipeline.drain()
    finally:
        pipeline.close()


def _decode(block: Block, pipeline: Pipeline[bytes], progress: Progress | None) -> Iterator[bytes]:
    def work(checkpoint: Checkpoint) -> bytes:
        data = decode_block(block, checkpoint)
        if progress:
            progress(len(block.payload))
        return data

    memory = block_memory(block.codec, block.size, block.stored)
    return pipeline.add(work, block.size, memory)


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
        self._parser = FrameParser()
        self._ready = memoryview(b"")

    @property
    def eof(self) -> bool:
        """Whether all of the archive's data has been returned. Until then it may be cut short."""
        return self._parser.finished and not self._ready and not self._guard.failed

    @property
    def needs_input(self) -> bool:
        """False if `decompress(b"")` may return more."""
        return not self._ready and self._parser.missing > 0

    @property
    def unused_data(self) -> bytes:
        """What followed the end of the archive."""
        return bytes(self._parser.buffer) if self.eof else b""

    def decompress(self, data: Buffer, max_length: int = -1) -> bytes:
        """Take more of the archive. Return checked data: at most `max_length` bytes, if that is
        not negative."""
        room = operator.index(max_length)
        if self.eof:
            raise EOFError("already at the end of the archive")
        with byte_view(data) as view, self._guard:
            self._parser.buffer += view
            pieces = []
            while self._refill() and room:
                piece = self._ready if room < 0 else self._ready[:room]
                self._ready = self._ready[len(piece) :]
                room -= len(piece)
                pieces.append(piece)
            return b"".join(pieces)

    def _refill(self) -> bool:
        """Decode blocks until there is data to return, if the input so far holds any."""
        while not self._ready and not self._parser.finished:
            block = self._parser.next_block()
            if block is None:
                break
            self._ready = memoryview(b"".join(_decode(block, self._pipeline, None)))
        return bool(self._ready)
