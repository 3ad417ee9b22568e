"""Work on a command's next files, in memory and on other threads, before their turns come.

Whatever the user can see still happens on the command's own thread and in order: outputs appear,
sources go, and messages are printed. Work that fails is done again there, to fail as it would have.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from lsazip.archive.pipeline import WORTH_A_THREAD, Pipeline, cancelled_by
from lsazip.cli.batch import STANDARD
from lsazip.cli.messages import FAILURES, held_messages, say
from lsazip.cli.request import Request
from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint

_Outcome = TypeVar("_Outcome")


class Prepared(NamedTuple, Generic[_Outcome]):
    version: object = None  # of the file, as it was read
    outcome: _Outcome | None = None
    messages: Sequence[str] = ()

    def outcome_for(self, file: BufferedReader) -> _Outcome | None:
        """None if the work is still to be done, as it is if the file has changed since."""
        for message in self.messages:
            say(message)
        return self.outcome if self.outcome is not None and self.version == _version(file) else None


def prepare_ahead(
    names: Sequence[str],
    request: Request,
    memory_for: Callable[[str, int], int | None],
    work: Callable[[str, BufferedReader], _Outcome],
) -> Generator[Prepared[_Outcome], None, None]:
    """Yield once for each name. `work` must use one thread, and change nothing.

    `memory_for` a name and its size gives what `work` takes, or None if it must wait for its turn.
    """
    with closing(Pipeline[Prepared[_Outcome]](request.threads, request.memlimit)) as pipeline:
        is_worthwhile = len(names) > 1 and pipeline.threads > 1 and not request.is_partial
        for name in names:
            memory = _memory(name, memory_for) if is_worthwhile else None
            if memory is not None and pipeline.fits(memory):
                yield from pipeline.add(partial(_prepare, name, work), WORTH_A_THREAD, memory)
            else:
                yield from pipeline.drain()  # it may need all the threads, and all the memory
                yield Prepared()
        yield from pipeline.drain()


def memory_to_decode(name: str, _size: int) -> int | None:
    from lsazip.archive.blocks import codec_of
    from lsazip.archive.decoding import frame_memory
    from lsazip.archive.frame_reader import FrameReader

    size = memory = 0
    with Path(name).open("rb") as file:
        frames = FrameReader(file)
        while frame := frames.read(skim=BLOCK_SIZE):
            codec, size = codec_of(frame), size + frame.size
            if size > BLOCK_SIZE or (codec and codec.is_slow):  # it keeps the threads busy
                return None
            memory = max(memory, frame.header.window + frame_memory(frame, codec))
    return memory + size


def _memory(name: str, memory_for: Callable[[str, int], int | None]) -> int | None:
    """A file of several full blocks keeps the threads busy by itself."""
    with suppress(*FAILURES):
        status = Path(name).stat()
        if name != STANDARD and stat.S_ISREG(status.st_mode) and 0 < status.st_size <= BLOCK_SIZE:
            return memory_for(name, status.st_size)
    return None


def _prepare(
    name: str, work: Callable[[str, BufferedReader], _Outcome], checkpoint: Checkpoint
) -> Prepared[_Outcome]:
    with (
        held_messages() as messages,
        cancelled_by(checkpoint),
        suppress(*FAILURES),
        Path(name).open("rb") as file,
    ):
        return Prepared(_version(file), work(name, file), messages)
    return Prepared(messages=messages)


def _version(file: BufferedReader) -> object:
    status = os.fstat(file.fileno())
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
