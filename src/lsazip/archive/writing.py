"""Data in, archive out."""

from __future__ import annotations

import operator
import zlib
from collections.abc import Generator, Iterable, Iterator
from typing import TYPE_CHECKING, TypedDict, Unpack

from lsazip.archive.blocks import block_memory, encode_block
from lsazip.archive.frames import Frame, Header
from lsazip.archive.guard import Guard
from lsazip.archive.pipeline import Pipeline, Progress
from lsazip.archive.transfer import byte_view
from lsazip.archive.version1 import Packer
from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint
from lsazip.codecs.levels import choose_level

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Options(TypedDict, total=False):
    """The keyword arguments of `Compressor`."""

    fast: bool
    best: bool
    preset: int | None
    order: int | None
    contexts: str | None
    alphabet: int | None
    threads: int | None
    memlimit: int | None
    progress: Progress | None


class Compressor:
    """Compresses data that comes in pieces, as `lzma.LZMACompressor` does.

    `predictor` (by default "mix"), `order`, `contexts` and `alphabet` choose the model, and
    `fast=True` is the lighter setting of the default. `threads` is by default what suits the
    machine, and `memlimit` bounds the bytes that they use together. The archive depends on
    neither, nor on how the data is cut into pieces. `progress` is called, on any thread, with the
    size of each block that is done.
    """

    def __init__(
        self,
        predictor: str | None = None,
        *,
        fast: bool = False,
        best: bool = False,
        preset: int | None = None,
        order: int | None = None,
        contexts: str | None = None,
        alphabet: int | None = None,
        threads: int | None = None,
        memlimit: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._level = choose_level(
            predictor,
            fast=fast,
            best=best,
            preset=preset and operator.index(preset),
            order=order,
            contexts=contexts,
            alphabet=alphabet,
        )
        self._block_size = self._level.largest_block
        self._pipeline: Pipeline[Frame] = Pipeline(threads, memlimit)
        self._guard = Guard(self._pipeline.close)
        self._progress = progress
        self._header = Header(1, self._level.codecs[-1].name)
        self._frames = Packer(self._header)
        self._buffer = bytearray()
        self._flushed = False

    def compress(self, data: Buffer) -> bytes:
        """Take more data. Return the archive's next bytes, which are none until a block is done."""
        with byte_view(data) as view, self._guard:
            return self._pack(self._fill(view))

    def flush(self) -> bytes:
        """End the archive, and return the rest of it."""
        with self._guard:
            rest = self._pack(self._finish())
            self._flushed = True
        self._pipeline.close()
        return rest

    def cancel(self) -> None:
        """Give up the archive, and stop the threads that work on it."""
        self._flushed = True
        self._pipeline.close()

    def _pack(self, blocks: Iterable[Frame]) -> bytes:
        if self._flushed:
            raise ValueError("the compressor has been flushed")
        return b"".join(map(self._frames.pack, blocks))

    def _fill(self, view: memoryview) -> Iterator[Frame]:
        start = 0
        while start < len(view):
            if len(self._buffer) == self._block_size:  # and now known not to be the last
                yield from self._start_block(last=False)
            end = start + self._block_size - len(self._buffer)
            self._buffer += view[start:end]
            start = end

    def _finish(self) -> Iterator[Frame]:
        yield from self._start_block(last=True)
        yield from self._pipeline.drain()

    def _start_block(self, last: bool) -> Iterator[Frame]:
        data = bytes(self._buffer)
        self._buffer.clear()

        def work(checkpoint: Checkpoint) -> Frame:
            block = encode_block(data, self._header, self._level, checkpoint)._replace(last=last)
            if self._progress:
                self._progress(block.size)
            return block

        return self._pipeline.add(work, len(data), block_memory(self._level, len(data)))


def compress(data: Buffer, predictor: str | None = None, **options: Unpack[Options]) -> bytes:
    """`data` as an archive. The options are those of `Compressor`."""
    compressor = Compressor(predictor, **options)
    return compressor.compress(data) + compressor.flush()


def compress_chunks(
    chunks: Iterable[bytes], compressor: Compressor
) -> Generator[bytes, None, None]:
    """The archive of `chunks`, in pieces. Closing the generator stops the compressor's threads."""
    try:
        yield from map(compressor.compress, chunks)
        yield compressor.flush()
    finally:
        compressor.cancel()


def stored_archive(data: memoryview) -> bytes:
    """`data` as an archive, without a thread or an import."""
    header = Header(1, "mix")
    packer = Packer(header)
    pieces = [bytes(data[at : at + BLOCK_SIZE]) for at in range(0, len(data), BLOCK_SIZE)]
    blocks = [Frame(header, len(p), payload=p, data_check=zlib.crc32(p)) for p in pieces]
    return b"".join(map(packer.pack, [*blocks, Frame(header, last=True)]))
