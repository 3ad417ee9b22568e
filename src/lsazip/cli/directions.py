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
from lsazip.cli.batch import advice_on_damage, first_bytes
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

    def __init__(self, file: BufferedReader, *, to_stdout: bool) -> None:
        self.file = file
        self.to_stdout = to_stdout
        self.source = Counted(file)
        self.data = Fingerprint()


class Compression(NamedTuple):
    request: Request
    new_compressor: Callable[..., Compressor]

    def convert(self, job: Job, advance: Advance | None) -> Pieces:
        chunks = job.data.follow(read_chunks(job.source))
        return compress_chunks(chunks, self.new_compressor(progress=advance))

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Pieces:
        return read_data(output, self.request.threads, self.request.memlimit, advance)


class Decompression(NamedTuple):
    request: Request

    def convert(self, job: Job, advance: Advance | None) -> Pieces:
        request, head = self.request, first_bytes(job.file)
        # The start of our magic alone is a cut archive, which must not pass for plain data.
        if request.force and job.to_stdout and not (head and MAGIC.startswith(head)):
            yield from read_chunks(job.source)
            return
        pieces = read_data(job.source, request.threads, request.memlimit, advance)
        with advice_on_damage(head), closing(pieces):
            yield from job.data.follow(pieces)

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Pieces:
        return read_chunks(output)
