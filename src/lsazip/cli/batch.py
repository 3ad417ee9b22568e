"""Going through a command's files, on past those that fail."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

import click

from lsazip.cli.messages import FAILURES, describe, say
from lsazip.cli.progress import Advance, progress
from lsazip.errors import InputError

STANDARD = "-"


def label(name: str) -> str:
    return "(stdin)" if name == STANDARD else name


def for_each_file(names: Sequence[str], work: Callable[[str], None]) -> None:
    """Call `work` on each name. Exit with 1 in the end if any failed."""
    failed = False
    for name in names:
        try:
            work(name)
        except BrokenPipeError:
            raise
        except FAILURES as error:
            say(describe(error, label(name)))
            failed = True
    if failed:
        raise click.exceptions.Exit(1)


def file_status(file: BinaryIO) -> os.stat_result | None:
    """The status of a regular file. None for a pipe, a device or a stream in memory."""
    try:
        status = os.fstat(file.fileno())
    except OSError:
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError("is a folder; use -r for the files in it, or tar -I lsazip")


@contextmanager
def open_input(name: str) -> Iterator[BufferedReader]:
    if name != STANDARD:
        refuse_folder(Path(name))
    with nullcontext(sys.stdin.buffer) if name == STANDARD else Path(name).open("rb") as file:
        yield cast(BufferedReader, file)


def refuse_terminal(archive: BinaryIO) -> None:
    if archive.isatty():
        raise InputError("an archive cannot come from a terminal; name a FILE")


def progress_through(
    file: BinaryIO, name: str, quiet: bool
) -> AbstractContextManager[Advance | None]:
    """A progress bar for the bytes of `file`."""
    if quiet or file.isatty():
        return nullcontext()
    status = file_status(file)
    return progress(label(name), status.st_size if status else None, in_bytes=True)
