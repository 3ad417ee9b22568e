"""Frames in, checked data out, in the same order."""

from __future__ import annotations

from collections.abc import Iterator

from lsazip.archive.blocks import block_memory, codec_of, decode_block
from lsazip.archive.frames import Frame
from lsazip.archive.pipeline import Pipeline, Progress
from lsazip.codecs.codec import Checkpoint
from lsazip.errors import DamagedError

Decoded = tuple[Frame, bytes | DamagedError]


class Decoder:
    """Damage comes out as a result, so that the caller may go on after it. Call `close`."""

    def __init__(
        self, threads: int | None, memlimit: int | None, progress: Progress | None = None
    ) -> None:
        self._pipeline: Pipeline[Decoded] = Pipeline(threads, memlimit)
        self._progress = progress

    def add(self, frame: Frame) -> Iterator[Decoded]:
        """Start on `frame`, and yield the results that are ready or in its way."""
        codec = codec_of(frame)

        def work(checkpoint: Checkpoint) -> Decoded:
            try:
                return frame, decode_block(frame, codec, checkpoint)
            except DamagedError as error:
                return frame, error
            finally:
                if self._progress:
                    self._progress(frame.length)

        return self._pipeline.add(work, frame.size, block_memory(codec, frame.size))

    @property
    def busy(self) -> bool:
        return self._pipeline.busy

    def finished(self) -> Iterator[Decoded]:
        return self._pipeline.finished()

    def drain(self) -> Iterator[Decoded]:
        return self._pipeline.drain()

    def close(self) -> None:
        self._pipeline.close()


def sound_data(results: Iterator[Decoded]) -> Iterator[bytes]:
    for _, data in results:
        if isinstance(data, DamagedError):
            raise data
        yield data
