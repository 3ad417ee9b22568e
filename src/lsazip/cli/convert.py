"""What compress and decompress share: a file's conversion, and the removal of its source."""

from __future__ import annotations

import os
import signal
import sys
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lsazip.archive.reading import read_data
from lsazip.archive.transfer import Counted, Source, read_chunks, write_all
from lsazip.archive.writing import Compressor, compress_chunks
from lsazip.cli.batch import (
    STANDARD,
    file_status,
    for_each_file,
    label,
    open_input,
    progress_through,
)
from lsazip.cli.destinations import Destinations
from lsazip.cli.messages import say
from lsazip.cli.progress import Advance
from lsazip.errors import DamagedError, InputError
from lsazip.system.access import Access
from lsazip.system.new_file import named_errors
from lsazip.system.sync import sync


class Request(NamedTuple):
    """The options that both commands take."""

    files: Sequence[str]
    output: str | None
    stdout: bool
    force: bool
    rm: bool
    keep: bool
    threads: int
    memlimit: int | None
    verbose: bool
    quiet: bool


class Fingerprint:
    """The length and the CRC-32 of the data that passes through `follow`."""

    def __init__(self) -> None:
        self.value = (0, 0)

    def follow(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            size, check = self.value
            self.value = size + len(piece), zlib.crc32(piece, check)
            yield piece


def convert_files(request: Request, new_compressor: Callable[..., Compressor] | None) -> None:
    """Compress each file, or decompress it if there is no `new_compressor`."""
    with _exit_on_signals():
        for_each_file(request.files, _Conversion(request, new_compressor).run)


class _Conversion:
    def __init__(self, request: Request, new_compressor: Callable[..., Compressor] | None) -> None:
        self.request = request
        self.new_compressor = new_compressor
        self.compressing = new_compressor is not None
        self.destinations = Destinations(
            request.files,
            request.output,
            stdout=request.stdout,
            force=request.force,
            compressing=self.compressing,
        )

    def run(self, name: str) -> None:
        request = self.request
        target = self.destinations.choose(name)
        wants_removal = request.rm and not request.keep and name != STANDARD
        with open_input(name, archive=not self.compressing) as file:
            like = Access.of(file.fileno()) if name != STANDARD and file_status(file) else None
            # Removing a link would free nothing, and it might be one such as /dev/stdin.
            removable = like is not None and not Path(name).is_symlink()
            remove = wants_removal and removable and not target.in_place
            with self.destinations.open(target, like, durable=remove) as sink:
                source, data = Counted(file), Fingerprint()
                with progress_through(file, name, request.quiet or sink.isatty()) as advance:
                    written = _copy(self._convert(source, data, advance), sink, target.label)
                if remove:
                    with named_errors(target.label):
                        synced = sync(sink.fileno())
                    self._verify(sink, name, data)
        if request.verbose:
            say(f"{label(name)}: {source.size:,} -> {written:,} bytes")
        if remove and not synced:
            raise InputError(f"is kept: {target.label} is complete, but cannot be synced there")
        if remove and like:
            _remove_unchanged(Path(name), like.status)
        elif wants_removal:
            say(f"warning: {name} is kept: --rm works only from one regular file to another")

    def _convert(
        self, source: Source, data: Fingerprint, advance: Advance | None
    ) -> Generator[bytes, None, None]:
        if self.new_compressor:
            compressor = self.new_compressor(progress=advance)
            yield from compress_chunks(data.follow(read_chunks(source)), compressor)
        else:
            with closing(self._decode(source, advance)) as pieces:
                yield from data.follow(pieces)

    def _decode(self, source: Source, advance: Advance | None) -> Generator[bytes, None, None]:
        return read_data(source, self.request.threads, self.request.memlimit, advance)

    def _verify(self, output: BinaryIO, name: str, expected: Fingerprint) -> None:
        """Read the output back, and decode it if it is an archive."""
        found = Fingerprint()
        output.seek(0)
        with progress_through(output, f"checking {name}", self.request.quiet) as advance:
            pieces = self._decode(output, advance) if self.compressing else read_chunks(output)
            with closing(pieces), suppress(DamagedError):
                for _ in found.follow(pieces):
                    pass
                if found.value == expected.value:
                    return
        raise DamagedError("the output did not read back correctly, so it is discarded")


def _copy(pieces: Generator[bytes, None, None], sink: BinaryIO, name: str) -> int:
    written = 0
    with closing(pieces):
        for piece in pieces:
            with named_errors(name):
                write_all(sink, piece)
                sink.flush()
            written += len(piece)
    return written


def _remove_unchanged(source: Path, before: os.stat_result) -> None:
    def version(status: os.stat_result) -> object:
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns

    if version(source.stat()) != version(before):
        raise InputError("changed while it was read, so it is kept")
    try:
        source.unlink()
    except OSError as error:
        raise InputError(f"its output is complete, but --rm failed: {error.strerror}") from None


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """Let a polite kill unwind the stack, which removes the unfinished output."""
    numbers = [getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")]
    caught = [n for n in numbers if n and signal.getsignal(n) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
