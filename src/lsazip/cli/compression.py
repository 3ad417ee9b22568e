"""What comes out of a file that is compressed."""

from __future__ import annotations

import select
import time
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO

from lsazip.archive.foreign import packing_of
from lsazip.archive.transfer import CHUNK, CountedSource, read_chunks
from lsazip.archive.writing import Compressor, compress_chunks
from lsazip.cli.batch import STANDARD
from lsazip.cli.job import Chunks, Job
from lsazip.cli.progress import Advance
from lsazip.cli.request import SUFFIX, Request
from lsazip.cli.stopping import DelayedStop
from lsazip.cli.unpacking import head_of, is_plain

# After a signal, a live input is read for at most this many seconds, or until it pauses.
GRACE, LAST_PAUSE = 1.0, 0.1


class Compression:
    compressing = True

    def __init__(self, request: Request, options: dict[str, Any]) -> None:
        self.request, self._options = request, options
        self._new_compressor = partial(Compressor, **request.shared, **options)
        self._example = self._new_compressor()  # a wrong model is wrong usage, whatever the files

    def convert(self, job: Job, advance: Advance | None) -> Chunks:
        if job.name != STANDARD and job.file.seekable():
            _warn_if_packed(job.name, head_of(job.file))
        timeout = self.request.flush_timeout / 1000
        chunks = _chunks_and_pauses(job.source, timeout) if job.live else read_chunks(job.source)
        return compress_chunks(job.data.follow(chunks), self._new_compressor(progress=advance))

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Chunks:
        from lsazip.archive.reading import read_data

        return read_data(output, progress=advance, **self.request.shared)

    def alone(self) -> Compression:
        return Compression(self.request.alone(), self._options)

    def memory_for(self, _name: str, size: int) -> int | None:
        memory = self._example.memory_for(size)
        return memory and memory + 3 * size


def _warn_if_packed(name: str, head: bytes) -> None:
    if (packing := packing_of(head)) and not is_plain(head):
        from shlex import quote

        pipe = f"{packing.command}c {quote(name)} | lsazip > "
        pipe += quote(name.removesuffix(packing.suffix) + SUFFIX)
        message = f"{name} is already packed, and will hardly shrink. To convert it: {pipe}"
        warnings.warn(message, stacklevel=1)


def _chunks_and_pauses(source: CountedSource, timeout: float) -> Iterator[bytes]:
    """The input as it comes, and b"" once data has waited `timeout` seconds and none follows.

    After a signal it ends, but first takes what a service that is stopping too still writes.
    """
    deadline, stop = None, DelayedStop.current
    while not stop or stop.asked_at is None:
        wait = None if deadline is None else max(deadline - time.monotonic(), 0)
        watched: list[Any] = [source, stop] if stop else [source]
        ready = select.select(watched, [], [], wait)[0]
        if not ready:
            deadline = None
            yield b""
        elif source in ready:
            if not (chunk := source.read1(CHUNK)):  # which keeps nothing that select would miss
                return
            deadline = deadline or time.monotonic() + timeout
            yield chunk
    deadline = time.monotonic() + GRACE
    while time.monotonic() < deadline and select.select([source], [], [], LAST_PAUSE)[0]:
        if not (chunk := source.read1(CHUNK)):
            return
        yield chunk
