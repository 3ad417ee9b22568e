"""Frames in, checked data out, in the same order.

What a block holds by itself is decoded on any thread. What it takes from the data before it, a
run's model or copies, is added when its turn comes.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from lsazip.archive.blocks import block_memory, check_data, codec_of, decode_block
from lsazip.archive.dictionaries import load_priors, require
from lsazip.archive.frames import Frame
from lsazip.archive.pipeline import MAX_DEFAULT_THREADS, WORTH_A_THREAD, OnBlock, Pipeline
from lsazip.archive.repeats import Parts, decode_parts, parts_memory
from lsazip.archive.runs import Run
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.errors import DamagedError
from lsazip.system import resources
from lsazip.system.allowance import allowing
from lsazip.system.job_workers import JOB_WORKERS

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from lsazip._core.codecs.repeats.window import Window
    from lsazip.archive.dictionaries import Dictionaries

Decoded = tuple[Frame, bytes | DamagedError]
_Begun = tuple[Frame, Codec | None, bytes | Parts | DamagedError]


def frame_memory(frame: Frame, codec: Codec | None) -> int:
    """The most bytes that decoding `frame` takes, beside its archive's window."""
    return (parts_memory if frame.has_copies else block_memory)(codec, frame.size)


class BlockDecoder:
    """Damage comes out as a result, so that the caller may go on after it. Call `close`."""

    def __init__(
        self,
        threads: int | None = None,
        memlimit: int | None = None,
        progress: OnBlock | None = None,
        dictionary: Dictionaries | None = None,
    ) -> None:
        workers = JOB_WORKERS.get() if threads is None else None
        self._cluster = workers.cluster if workers else None
        if workers and workers.threads > min(resources.usable_cores(), MAX_DEFAULT_THREADS):
            threads = workers.threads
        self._pipeline: Pipeline[_Begun] = Pipeline(threads, memlimit)
        self._progress = progress
        self._priors = load_priors(dictionary)
        self._with_prior: dict[tuple[Codec, bytes], Codec] = {}
        self._run: Run | None = None
        self._window: Window | None = None
        self._end = 0  # of the latest data, in its archive

    def add(self, frame: Frame) -> Iterator[Decoded]:
        """Start on `frame`, and yield the results that are ready or in its way."""
        codec = self._with_its_prior(codec_of(frame), frame.header.dictionary)

        is_plain = codec and not codec.is_slow and not frame.header.dictionary
        cluster = self._cluster if is_plain and frame.size >= WORTH_A_THREAD else None

        def work(checkpoint: Checkpoint) -> _Begun:
            with allowing(self._pipeline.threads, frame.length, self._progress):
                try:
                    if frame.continues or frame.note:
                        return frame, codec, b""
                    if cluster:
                        return frame, codec, _decode_on(cluster, frame, checkpoint)
                    return frame, codec, _decode(frame, codec, checkpoint)
                except DamagedError as error:
                    return frame, codec, error

        self._pipeline.kept = frame.header.window
        for_thread = 0 if frame.continues or (codec and codec.is_slow) else frame.size
        memory = frame_memory(frame, None if cluster else codec)
        return map(self._finish, self._pipeline.add(work, for_thread, memory))

    @property
    def busy(self) -> bool:
        return self._pipeline.busy

    def finished(self) -> Iterator[Decoded]:
        return map(self._finish, self._pipeline.finished())

    def drain(self) -> Iterator[Decoded]:
        return map(self._finish, self._pipeline.drain())

    def close(self) -> None:
        self._pipeline.close()
        self._run = self._window = None

    def _with_its_prior(self, codec: Codec | None, wanted: bytes) -> Codec | None:
        """If the archive names none, a user's copy of the codec's own spares a download."""
        copies = (prior for prior in self._priors if codec and codec.ships(prior))
        prior = require(wanted, self._priors) if wanted else next(copies, None)
        if codec is None or prior is None:
            return codec
        if (codec, wanted) not in self._with_prior:
            self._with_prior[codec, wanted] = codec.with_prior(prior)
        return self._with_prior[codec, wanted]

    def _finish(self, begun: _Begun) -> Decoded:
        frame, codec, data = begun
        if frame.note:
            self._run = None
            return frame, b""
        run, self._run = self._run if frame.offset == self._end else None, None
        window = self._window_at(frame)
        try:
            if isinstance(data, DamagedError):
                raise data
            if frame.continues and run and codec:
                data = run.decode(codec, frame)
            elif isinstance(data, Parts) and window:
                data = window.expand(*data, frame.size)
                check_data(frame, data)
            elif frame.continues or frame.has_copies:
                raise DamagedError("damaged: a block lacks the data that it builds on")
        except DamagedError as error:
            return frame, error
        data = cast(bytes, data)
        self._run = run if frame.continues else Run(data) if data else None
        self._end = frame.end
        if window:
            window.append(data)
        return frame, data

    def _window_at(self, frame: Frame) -> Window | None:
        if not frame.header.window or frame.is_header:
            self._window = None
            return None
        if not self._window or self._window.end > frame.offset:
            from lsazip._core.codecs.repeats.window import Window

            self._window = Window(frame.header.window)
        self._window.skip_to(frame.offset)
        return self._window


def _decode(frame: Frame, codec: Codec | None, checkpoint: Checkpoint) -> bytes | Parts:
    decode = decode_parts if frame.has_copies else decode_block
    return decode(frame, codec, checkpoint)


def _decode_alone(frame: Frame) -> bytes | Parts:
    return _decode(frame, codec_of(frame), lambda: None)


def _decode_on(cluster: Executor, frame: Frame, checkpoint: Checkpoint) -> bytes | Parts:
    from concurrent.futures import wait

    future = cluster.submit(_decode_alone, frame)
    while True:
        checkpoint()
        if wait([future], 0.1).done:
            return future.result()


def sound_data(results: Iterator[Decoded]) -> Iterator[bytes]:
    for _, data in results:
        if isinstance(data, DamagedError):
            raise data
        yield data
