"""What compress and decompress share: where output may go, and when a source may be removed."""

from __future__ import annotations

import os
import signal
import stat
import sys
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import click

from lsazip.archive.new_file import already_exists, named_errors, new_file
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
from lsazip.cli.messages import say
from lsazip.cli.progress import Advance
from lsazip.errors import DamagedError, InputError

SUFFIX = ".lsz"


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
    if request.output is not None and request.stdout:
        raise click.UsageError("give -o or -c, not both")
    if request.output not in (None, STANDARD) and len(request.files) > 1:
        raise click.UsageError("-o takes one FILE; to join several, use -c")
    if request.output == "":
        raise click.UsageError("-o needs a path")
    with _exit_on_signals():
        for_each_file(request.files, _Conversion(request, new_compressor).run)


class _Conversion:
    def __init__(self, request: Request, new_compressor: Callable[..., Compressor] | None) -> None:
        self.request = request
        self.new_compressor = new_compressor
        self.compressing = new_compressor is not None
        self.protected: set[tuple[int, int] | None] = set()  # the inputs, and the outputs so far
        for name in request.files or [STANDARD]:
            with suppress(OSError):
                status = file_status(sys.stdin.buffer) if name == STANDARD else Path(name).stat()
                if status and not (stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode)):
                    self.protected.add(_identity(status))

    def run(self, name: str) -> None:
        request = self.request
        path = self._output_path(name)
        with open_input(name, archive=not self.compressing) as file:
            status = None if name == STANDARD else file_status(file)
            in_place = path is None or (request.output is not None and _is_special(path))
            wants_removal = request.rm and not request.keep and name != STANDARD
            remove = wants_removal and status is not None and not in_place
            with self._open_output(path, status, in_place, remove) as sink:
                source, data = Counted(file), Fingerprint()
                with progress_through(file, name, request.quiet or sink.isatty()) as advance:
                    written = _copy(self._convert(source, data, advance), sink, path or "(stdout)")
                if remove:
                    self._verify(sink, name, data)
        if path and not in_place:
            self.protected.add(_identity(path.stat()))
        if request.verbose:
            say(f"{label(name)}: {source.size:,} -> {written:,} bytes")
        if remove and status:
            _remove_unchanged(Path(name), status)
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

    def _output_path(self, name: str) -> Path | None:
        """None stands for standard output."""
        output = self.request.output
        if self.request.stdout or output == STANDARD or (output is None and name == STANDARD):
            return None
        if output is not None:
            if output.endswith(("/", os.sep)):
                raise InputError(f"-o takes a file's name, not the folder {output}")
            with suppress(OSError):  # such as /dev/stdout, which must be written and not replaced
                if os.path.samestat(Path(output).stat(), os.fstat(sys.stdout.fileno())):
                    return None
            return Path(output)
        source = Path(name)
        mode = source.stat().st_mode
        if stat.S_ISDIR(mode):
            raise InputError("is a folder; use tar -I lsazip to archive one")
        if not stat.S_ISREG(mode):
            raise InputError("is not a regular file; use -o or -c")
        has_suffix = source.suffix.lower() == SUFFIX
        if not self.compressing:
            if not has_suffix:
                raise InputError(f"does not end in {SUFFIX}; name the output with -o, or use -c")
            return source.with_suffix("")
        if has_suffix and not self.request.force:
            raise InputError(f"already ends in {SUFFIX}; use -f to compress it again")
        return source.with_name(source.name + SUFFIX)

    def _open_output(
        self, path: Path | None, like: os.stat_result | None, in_place: bool, durable: bool
    ) -> AbstractContextManager[BinaryIO]:
        force = self.request.force
        existing = file_status(sys.stdout.buffer) if path is None else _status(path)
        if _identity(existing) in self.protected:
            raise InputError(f"the output {path or '(stdout)'} is an input or an earlier output")
        if path is None:
            if self.compressing and sys.stdout.isatty() and not force:
                raise InputError("compressed data is not written to a terminal; use -o, > or -f")
            return nullcontext(sys.stdout.buffer)
        if existing and stat.S_ISDIR(existing.st_mode):
            raise InputError(f"the output {path} is a folder")
        if os.path.lexists(path) and not force and (not in_place or path.is_block_device()):
            raise already_exists(path)
        if in_place:
            return path.open("wb", buffering=0)
        if self.request.output is not None and path.is_symlink():
            path = Path(os.path.realpath(path))  # a link that the user names is followed, as by >
        return new_file(path, like, overwrite=force, durable=durable)

    def _verify(self, output: BinaryIO, name: str, expected: Fingerprint) -> None:
        """Read the output back, and decode it if it is an archive."""
        found = Fingerprint()
        os.fsync(output.fileno())
        output.seek(0)
        with progress_through(output, f"checking {name}", self.request.quiet) as advance:
            pieces = self._decode(output, advance) if self.compressing else read_chunks(output)
            with closing(pieces), suppress(DamagedError):
                for _ in found.follow(pieces):
                    pass
                if found.value == expected.value:
                    return
        raise DamagedError("the output did not read back correctly, so it is discarded")


def _copy(pieces: Generator[bytes, None, None], sink: BinaryIO, name: object) -> int:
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
        return _identity(status), status.st_size, status.st_mtime_ns

    if version(source.stat()) != version(before):
        raise InputError("changed while it was read, so it is kept")
    source.unlink()


def _identity(status: os.stat_result | None) -> tuple[int, int] | None:
    return (status.st_dev, status.st_ino) if status else None


def _status(path: Path) -> os.stat_result | None:
    return path.stat() if path.exists() else None


def _is_special(path: Path) -> bool:
    """Whether `path` is a device or a pipe, which is written to and never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """Let a polite kill unwind the stack, which removes the unfinished output."""
    numbers = [getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP")]
    caught = [n for n in numbers if n and signal.getsignal(n) == signal.SIG_DFL]
    for number in caught:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
