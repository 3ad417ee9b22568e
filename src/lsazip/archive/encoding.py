"""Blocks of data in, frames out, in the same order."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, cast

from lsazip.archive.blocks import block_memory, named_model, with_lines
from lsazip.archive.dictionaries import hash_of
from lsazip.archive.frames import ONE_PASS, Frame, Header
from lsazip.archive.pipeline import OnBlock, Pipeline
from lsazip.archive.repeats import Parts, encode_parts, parts_memory
from lsazip.archive.runs import Run
from lsazip.archive.word_filters import pack_filter
from lsazip.codecs import table
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.codecs.levels import Level
from lsazip.system.allowance import allowing

if TYPE_CHECKING:
    from lsazip.priors.prior import Prior

# A flush of few bytes continues the run, and one of many is better off with the level's codecs.
# In between it depends on the data, so now and then both are tried.
FEW_BYTES, MANY_BYTES = 2**11, 2**20
FLUSHES_PER_TRIAL = 16
RESTART_COST = 64  # bytes of frames, to end a run and to place a block


class _Choice(NamedTuple):
    continues: bool
    flushes_left: int


class BlockEncoder:
    """`level` has `prior` already. Call `close` in the end."""

    def __init__(
        self,
        level: Level,
        prior: Prior | None,
        block_size: int,
        window: int,
        index: bool,
        pipeline: Pipeline[Frame],
        progress: OnBlock | None,
    ) -> None:
        needed = hash_of(prior) if prior and not level.ships(prior) else b""
        self.header, self._level = Header(2, named_model(level), needed, window), level
        self._prior, self._block_size = prior, block_size
        self._pipeline, self._progress = pipeline, progress
        self._index = index
        self._run: Run | None = None
        self._choices: dict[int, _Choice] = {}  # by the number of bits in a piece's size
        self._finder = None
        if window:
            from lsazip._core.encoders.repeat_finder import RepeatFinder

            pipeline.kept = RepeatFinder.memory(window, block_size)
            pipeline.check_fit(0)
            self._finder = RepeatFinder(window, block_size)

    def add(self, data: bytes) -> Iterator[Frame]:
        """Start on a block that was cut by size. Yield the frames that are ready or in its way."""
        self._run = None
        return self._start(data, self._split(data), False, self._progress, self._index)

    def flush(self, data: bytes, last: bool) -> list[Frame]:
        """All frames that are still due, up to that of `data`."""
        if not data and not last:
            return list(self._pipeline.drain())
        parts = self._split(data)
        frame = self._continue(self._run, data, parts, last) if self._run and data else None
        if frame and self._progress:
            self._progress(len(data))
        frames = [frame] if frame else self._finish(data, parts, last, self._progress)
        if not frames[-1].continues:
            self._run = None if last else Run(data)
        return frames

    def memory_for(self, size: int) -> int | None:
        memory = parts_memory if self._finder else block_memory
        block = memory(self._level, min(size, self._block_size))
        return None if self._level.is_slow else self._pipeline.kept + block

    def close(self) -> None:
        self._pipeline.close()
        self._run = self._finder = None

    def _continue(self, run: Run, data: bytes, parts: Parts, last: bool) -> Frame | None:
        """None if `data` should start afresh, and has not been coded that way yet."""
        size = len(data)
        most = FEW_BYTES if self._level.codecs[-1].is_quick else MANY_BYTES
        if size >= most or run.size + size > self._block_size:
            return None
        if not run.has_room(self._one_pass, size):
            return None
        if size < FEW_BYTES:
            return run.encode(self._one_pass, data, self.header, last)
        continues, left = self._choices.get(size.bit_length(), (True, 0))
        if left and not last:
            self._choices[size.bit_length()] = _Choice(continues, left - 1)
            return run.encode(self._one_pass, data, self.header, last) if continues else None
        piece = run.encode(self._one_pass, data, self.header, last)
        (block,) = self._finish(data, parts, last, None)
        continues = len(piece.payload) <= len(block.payload) + RESTART_COST
        self._choices[size.bit_length()] = _Choice(continues, FLUSHES_PER_TRIAL - 1)
        return piece if continues else block

    @cached_property
    def _one_pass(self) -> Codec:
        codec = cast(Codec, table.by_id(ONE_PASS))
        self._pipeline.check_fit(block_memory(codec, MANY_BYTES))
        return codec.with_prior(self._prior) if self._prior else codec

    def _split(self, data: bytes) -> Parts:
        return Parts(*self._finder.split(data)) if self._finder else Parts(b"", data)

    def _finish(
        self, data: bytes, parts: Parts, last: bool, progress: OnBlock | None
    ) -> list[Frame]:
        # A filter would stand between a flushed block and the lines that continue it.
        frames = self._start(data, parts, last, progress, self._index and last)
        return [*frames, *self._pipeline.drain()]

    def _start(
        self, data: bytes, parts: Parts, last: bool, progress: OnBlock | None, index: bool
    ) -> Iterator[Frame]:
        memory = parts_memory if parts.copies else block_memory
        level = self._level.within(lambda codec: self._pipeline.fits(memory(codec, len(data))))

        def work(checkpoint: Checkpoint) -> Frame:
            with allowing(self._pipeline.threads, len(data), progress):
                block = with_lines(encode_parts(data, parts, self.header, level, checkpoint), data)
                words = pack_filter(data, block.lines) if index else b""
                return block._replace(last=last, words=words)

        return self._pipeline.add(work, 0 if level.is_slow else len(data), memory(level, len(data)))
