"""The two ways of converting a file: what comes out of it, and how that is checked."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from io import BufferedReader
from typing import BinaryIO, NamedTuple

from lsazip.archive.frames import MAGIC
from lsazip.archive.reading import read_data
from lsazip.archive.transfer import Counted, read_chunks
from lsazip.archive.writing import Compressor, compress_chunks
from lsazip.cli.batch import advice_on_damage, first_bytes, label
from lsazip.cli.messages import say
from lsazip.cli.pauses import chunks_and_pauses
from lsazip.cli.progress import Advance
from lsazip.cli.request import Request

Pieces = Generator[bytes, None, None]


class Fingerprint:
    """The length and the CRC-32 of the data that passes through `follow`."""

    def __init__(self) -> None:
        self.value = (0, 0)

    def follow(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            size, check = self.value
            self.value = size + len(piece), zlib.crc32(piece, check)
            yield piece


class Job:
    """One file on its way, and what is known of it afterwards."""

    def __init__(self, name: str, file: BufferedReader, *, to_stdout: bool, live: bool) -> None:
        self.name = name
        self.file = file
        self.to_stdout = to_stdout
        self.live = live  # the input may pause, and its data is then flushed
        self.source = Counted(file)
        self.data = Fingerprint()
        self.damaged = False


class Compression(NamedTuple):
    request: Request
    new_compressor: Callable[..., Compressor]

    def convert(self, job: Job, advance: Advance | None) -> Pieces:
        chunks: Iterator[bytes] = read_chunks(job.source)
        if job.live:
            chunks = chunks_and_pauses(job.source, self.request.flush_timeout / 1000)
        return compress_chunks(job.data.follow(chunks), self.new_compressor(progress=advance))

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Pieces:
        return read_data(output, self.request.threads, self.request.memlimit, advance)


class Decompression(NamedTuple):
    request: Request

    def convert(self, job: Job, advance: Advance | None) -> Pieces:
        request, head = self.request, first_bytes(job.file)
        # The start of our magic alone is a cut archive, which must not pass for plain data.
        plain = not (head and MAGIC.startswith(head))
        if request.salvage:
            yield from self._salvage(job, advance)
        elif plain and request.force and job.to_stdout and not request.range:
            yield from read_chunks(job.source)
        else:
            start, length = request.range or (0, None)
            limits = request.threads, request.memlimit
            with (
                advice_on_damage(head),
                closing(
                    read_data(job.source, *limits, advance, start=start, length=length)
                ) as data,
            ):
                yield from job.data.follow(data)

    def _salvage(self, job: Job, advance: Advance | None) -> Pieces:
        from lsazip.archive.salvage import Lost, salvage

        request = self.request
        items = salvage(job.source, request.threads, request.memlimit, advance, request.fill_gaps)
        with closing(items):
            for item in items:
                if isinstance(item, Lost):
                    say(f"{label(job.name)}: {item}")
                    job.damaged = True
                else:
                    yield item

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Pieces:
        return read_chunks(output)
