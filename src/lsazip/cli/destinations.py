"""Where the output of compress and decompress goes, and where it must not."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import click

from lsazip.archive.foreign import HEAD_SIZE, refuse_foreign
from lsazip.cli.batch import STANDARD, file_status, refuse_folder
from lsazip.cli.request import Request
from lsazip.errors import InputError
from lsazip.system import locks
from lsazip.system.access import Access
from lsazip.system.identity import Identity, identity
from lsazip.system.new_file import already_exists, is_standard_output, new_file, through_link


class Destination(NamedTuple):
    path: Path | None  # None: standard output
    in_place: bool  # it is written to and never replaced, as a pipe or a device is

    @property
    def label(self) -> str:
        return str(self.path or "(stdout)")


class Destinations:
    """Chooses and opens each file's output: never an input, nor an earlier output of the run."""

    def __init__(self, request: Request, files: Sequence[str], *, compressing: bool) -> None:
        self._output = STANDARD if request.to_stream else request.output
        if self._output not in (None, STANDARD) and len(files) > 1:
            raise click.UsageError("-o takes one FILE; to join several, use -c")
        self._request = request
        self._force = request.force
        self._compressing = compressing
        self._dictionaries = {identity(prior.source) for prior in request.dictionary}
        self._protected: set[Identity] = set(self._dictionaries)
        for name in files:
            with suppress(OSError):
                if name == STANDARD:
                    if file_status(sys.stdin.buffer):
                        self._protected.add(identity(sys.stdin.fileno()))
                elif not (Path(name).is_char_device() or Path(name).is_socket()):
                    self._protected.add(identity(name))

    def choose(self, name: str) -> Destination:
        output = self._output
        if self._dictionaries and name != STANDARD and identity(name) in self._dictionaries:
            raise InputError("is the dictionary, without which no archive of it could be read")
        if output is None and name != STANDARD:
            return Destination(self._beside(Path(name)), in_place=False)
        if output is None or output == STANDARD or is_standard_output(output):
            return Destination(None, in_place=True)
        if output.endswith(("/", os.sep)):
            raise InputError(f"-o takes a file's name, not the folder {output}")
        path = Path(output)
        return Destination(path, in_place=path.exists() and not path.is_file())

    def check(self, name: str) -> None:
        """Raise what `choose` and `open` would, as far as that is known before the file's turn."""
        self._check(self.choose(name))

    @contextmanager
    def open(
        self, target: Destination, like: Access | None, *, durable: bool, live: bool
    ) -> Iterator[BinaryIO]:
        """A `live` output has its name from the start, so that what is flushed outlives us."""
        self._check(target)
        path = target.path
        if path is None:
            with _turn_to_append() if live else nullcontext():
                yield self._unless_terminal(sys.stdout.buffer)
        elif target.in_place:
            with path.open("wb", buffering=0) as file:
                yield self._unless_terminal(file)
        else:
            if self._output is not None:
                path = through_link(path)  # only a link that the user names is followed
            with new_file(path, like, overwrite=self._force, durable=durable) as file:
                if not live:
                    yield file
            self._protected.add(identity(path))
            if live:
                with path.open("ab", buffering=0) as file:
                    locks.lock(file.fileno(), 0)  # or an append would take it for a dead writer's
                    yield file

    def _beside(self, source: Path) -> Path:
        refuse_folder(source)
        if not stat.S_ISREG(source.stat().st_mode):
            raise InputError("is not a regular file; use -o or -c")
        suffix = self._request.suffix_of(source.name)
        if self._compressing:
            if suffix and not self._force:
                raise InputError(f"already ends in {suffix}; use -f to compress it again")
            return source.with_name(source.name + self._request.suffix)
        if suffix:
            return source.parent / source.name.removesuffix(suffix)
        with source.open("rb") as file:
            refuse_foreign(file.read(HEAD_SIZE))
        raise InputError(
            f"does not end in {self._request.suffix}; name the output with -o, or use -c"
        )

    def _check(self, target: Destination) -> None:
        path = target.path
        if path is None:
            existing = identity(sys.stdout.fileno()) if file_status(sys.stdout.buffer) else None
        else:
            existing = identity(path) if path.exists() else None
        if existing in self._protected:
            raise InputError(f"the output {target.label} is an input or an earlier output")
        if path and path.is_dir():
            raise InputError(f"the output {path} is a folder")
        if path and not self._force:
            holds_data = path.is_block_device() if target.in_place else os.path.lexists(path)
            if holds_data:
                raise already_exists(path)

    def _unless_terminal(self, file: BinaryIO) -> BinaryIO:
        if self._compressing and file.isatty() and not self._force:
            raise InputError("compressed data is not written to a terminal; use a file, or -f")
        return file


def _turn_to_append() -> AbstractContextManager[object]:
    """Under the shell's >>, lock the file and repair its end, as `open(path, "a")` does. Otherwise
    no reader would get past the place where the last writer was killed."""
    if sys.platform == "linux" and file_status(sys.stdout.buffer):
        import fcntl

        descriptor = sys.stdout.fileno()
        path = os.path.realpath(f"/proc/self/fd/{descriptor}")
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND and is_standard_output(path):
            from lsazip.archive.appending import AppendedFile

            with suppress(PermissionError):  # another user opened it for us
                return AppendedFile(path, b"")
    return nullcontext()
