"""Data in, archive out."""

from __future__ import annotations

import operator
from collections.abc import Generator, Iterable
from itertools import chain
from typing import TYPE_CHECKING, TypedDict, Unpack

from lsazip._core.runtime.checksum import crc32
from lsazip.archive.blocks import with_lines
from lsazip.archive.cutting import Cutter
from lsazip.archive.dictionaries import load_priors
from lsazip.archive.encoding import BlockEncoder
from lsazip.archive.frames import STORED, Frame, Header
from lsazip.archive.guard import Guard
from lsazip.archive.packing import FramePacker
from lsazip.archive.pipeline import OnBlock, Pipeline
from lsazip.archive.repeats import window_size
from lsazip.archive.transfer import byte_view
from lsazip.codecs.codec import BLOCK_SIZE
from lsazip.codecs.levels import choose_level

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.archive.dictionaries import Dictionaries

CONTINUE, FLUSH_BLOCK, FLUSH_FRAME = 0, 1, 2  # as in compression.zstd, whose frame is our archive
PRESET_EXTREME = 1 << 31  # lzma's flag, which is accepted and has no effect, as -e is
INDEXED_BLOCK = 2**20  # bytes, which a search decodes for one hit


class WriterOptions(TypedDict, total=False):
    """The keyword arguments of `Compressor`."""

    fastest: bool
    fast: bool
    best: bool
    preset: int | None
    compresslevel: int | None
    order: int | None
    contexts: str | None
    alphabet: int | None
    block_size: int | None
    index: bool
    long: bool | int | None
    dictionary: Dictionaries | None
    threads: int | None
    memlimit: int | None
    progress: OnBlock | None


class Compressor:
    """Compresses data that comes in pieces, as `lzma.LZMACompressor` does.

    `fastest`, `fast`, `best` or a `preset` (or `compresslevel`) from 0 to 9 choose a level; or
    `predictor`, `order`, `contexts` and `alphabet` choose a model. A smaller `block_size` makes
    seeking cheaper, and `index` lets lszgrep skip blocks. `long` removes repeats within 256 MiB, or
    within the bytes that it gives. A `dictionary`, or its path, is needed again to decompress.

    `threads` is by default what suits the machine, and `memlimit` bounds the bytes that they use
    together. The archive depends on neither, nor on how the data is cut into pieces. `progress` is
    called, on any thread, with the size of each block that is done.
    """

    CONTINUE, FLUSH_BLOCK, FLUSH_FRAME = CONTINUE, FLUSH_BLOCK, FLUSH_FRAME

    def __init__(
        self,
        predictor: str | None = None,
        *,
        fastest: bool = False,
        fast: bool = False,
        best: bool = False,
        preset: int | None = None,
        compresslevel: int | None = None,
        order: int | None = None,
        contexts: str | None = None,
        alphabet: int | None = None,
        block_size: int | None = None,
        index: bool = False,
        long: bool | int | None = False,
        dictionary: Dictionaries | None = None,
        threads: int | None = None,
        memlimit: int | None = None,
        progress: OnBlock | None = None,
    ) -> None:
        if compresslevel is not None:
            if preset not in (None, compresslevel):
                raise ValueError("compresslevel is another name for preset: give only one")
            preset = compresslevel
        if preset is not None and (preset := operator.index(preset)) > 0:
            preset &= ~PRESET_EXTREME
        level = choose_level(
            predictor,
            fastest=fastest,
            fast=fast,
            best=best,
            preset=preset,
            order=order,
            contexts=contexts,
            alphabet=alphabet,
        )
        prior, *others = load_priors(dictionary) or [None]
        if others:
            raise ValueError(
                "an archive is written with one dictionary; only reading takes several"
            )
        level = level.with_prior(prior) if prior else level
        if block_size is None:
            block_size = INDEXED_BLOCK if index else level.largest_block
        elif operator.index(block_size) < 1:
            raise ValueError(f"--block-size must be at least 1, not {block_size:,}")
        block_size = min(block_size, level.largest_block)
        if index and long:
            raise ValueError("give --index or --long, not both: under --long no block stands alone")
        window, pipeline = window_size(long), Pipeline[Frame](threads, memlimit)
        self._encoder = BlockEncoder(
            level, prior, block_size, window, bool(index), pipeline, progress
        )
        self._guard = Guard(self._encoder.close)
        self._packer = FramePacker(self._encoder.header)
        self.dictionary_hash = self._encoder.header.dictionary
        self._cutter = Cutter(block_size)
        self._ended = False

    def compress(self, data: Buffer, mode: int = CONTINUE) -> bytes:
        """Take more data. Return the archive's next bytes, which are none until a block is done.
        With FLUSH_BLOCK or FLUSH_FRAME, also do as `flush` does."""
        if mode not in (CONTINUE, FLUSH_BLOCK, FLUSH_FRAME):
            raise ValueError(f"mode must be CONTINUE, FLUSH_BLOCK or FLUSH_FRAME, not {mode!r}")
        with self._guard.lock:
            with byte_view(data) as view, self._guard:
                self._check_open()
                blocks = map(self._encoder.add, self._cutter.add(view))
                packed = self._pack(chain.from_iterable(blocks))
            return packed if mode == CONTINUE else packed + self.flush(mode)

    def flush(self, mode: int = FLUSH_FRAME) -> bytes:
        """End the archive, and return the rest of it. With FLUSH_BLOCK end only the block, so
        that all data so far can be decoded, and more may follow."""
        if mode not in (FLUSH_BLOCK, FLUSH_FRAME):
            raise ValueError(f"mode must be FLUSH_BLOCK or FLUSH_FRAME, not {mode!r}")
        with self._guard:
            self._check_open()
            rest = self._pack(self._encoder.flush(self._cutter.rest(), mode == FLUSH_FRAME))
            if mode == FLUSH_FRAME:
                self.cancel()
            return rest

    def cancel(self) -> None:
        """Give up the archive, and stop the threads that work on it."""
        self._ended = True
        self._encoder.close()

    def memory_for(self, size: int) -> int | None:
        """The most that one thread takes for `size` bytes. None if a block uses every thread."""
        return self._encoder.memory_for(size)

    def _check_open(self) -> None:
        if self._ended:
            raise ValueError("the compressor has been flushed")

    def _pack(self, blocks: Iterable[Frame]) -> bytes:
        told = (each._replace(ends_line=False) if self._cutter.is_wide else each for each in blocks)
        return b"".join(map(self._packer.pack, told))


def compress(data: Buffer, predictor: str | None = None, **options: Unpack[WriterOptions]) -> bytes:
    """`data` as an archive. The options are those of `Compressor`."""
    return Compressor(predictor, **options).compress(data, FLUSH_FRAME)


def compress_chunks(
    chunks: Iterable[bytes], compressor: Compressor
) -> Generator[bytes, None, None]:
    """The archive of `chunks`, in pieces. An empty chunk asks for a flush. Closing the generator
    stops the compressor's threads."""
    try:
        for chunk in chunks:
            yield compressor.compress(chunk) if chunk else compressor.flush(FLUSH_BLOCK)
        yield compressor.flush()
    finally:
        compressor.cancel()


def stored_archive(data: memoryview) -> bytes:
    """`data` as an archive, without a thread or an import."""
    header = Header(2)
    pieces = [bytes(data[at : at + BLOCK_SIZE]) for at in range(0, len(data), BLOCK_SIZE)]
    blocks = [with_lines(Frame(header, len(p), STORED, p, crc32(p)), p) for p in pieces]
    return b"".join(map(FramePacker(header).pack, [*blocks, Frame(header, last=True)]))
