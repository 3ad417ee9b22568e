"""One file on its way through compress or decompress."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from io import BufferedReader
from typing import BinaryIO, Protocol

from lsazip._core.runtime.checksum import crc32
from lsazip.archive.transfer import CountedSource
from lsazip.cli.progress import Advance
from lsazip.cli.request import Request

Chunks = Generator[bytes, None, None]


class Fingerprint:
    """The length and the CRC-32 of the data that passes through `follow`."""

    def __init__(self) -> None:
        self.value = (0, 0)
        self.is_wanted = True

    def follow(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            if self.is_wanted:
                size, check = self.value
                self.value = size + len(piece), crc32(piece, check)
            yield piece


class Job:
    def __init__(
        self, name: str, file: BufferedReader, sink: BinaryIO, *, to_stdout: bool, live: bool
    ) -> None:
        self.name = name
        self.file = file
        self.sink = sink
        self.to_stdout = to_stdout
        self.live = live  # the input may pause, and its data is then flushed
        self.source = CountedSource(file)
        self.data = Fingerprint()
        self.damaged = False


class Conversion(Protocol):
    request: Request
    compressing: bool

    def convert(self, job: Job, advance: Advance | None) -> Chunks:
        """The output. The uncompressed side of it passes through `job.data`."""

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Chunks:
        """The uncompressed side again, from the output that was written."""

    def alone(self) -> Conversion:
        """The same on one thread, and with no progress bar."""

    def memory_for(self, name: str, size: int, /) -> int | None:
        """What a file takes `alone`, with its output. None if that is no way to convert it."""
