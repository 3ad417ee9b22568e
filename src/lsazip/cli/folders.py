"""-r: the files in a folder and below it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from lsazip.cli.batch import STANDARD
from lsazip.cli.messages import describe, say
from lsazip.cli.request import Request
from lsazip.system.new_file import is_unfinished


@contextmanager
def files_of(request: Request, *, archives: bool | None) -> Iterator[list[str]]:
    """The names to work on. Of the files in a folder it takes the `archives`, the others, or all.

    The list is complete before the work starts, so it holds none of the run's own outputs. A folder
    that cannot be read is reported, and makes the exit status 1.
    """
    errors: list[OSError] = []
    names = []
    for name in request.files or [STANDARD]:
        if request.recursive and name != STANDARD and os.path.isdir(name):  # noqa: PTH112
            names += [
                entry.path
                for entry in _walk(name, errors.append)
                if archives in (None, bool(request.suffix_of(entry.name))) and _is_regular(entry)
            ]
        else:
            names.append(name)
    for error in errors:
        say(describe(error))
    yield names
    if errors:
        raise click.exceptions.Exit(1)


def _walk(folder: str, on_error: Callable[[OSError], None]) -> Iterator[os.DirEntry[str]]:
    try:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, on_error)
            elif not is_unfinished(entry.name):
                yield entry
    except OSError as error:
        on_error(error)


def _is_regular(entry: os.DirEntry[str]) -> bool:
    """A link may lead out of the folder, and a pipe would never end."""
    if not (regular := entry.is_file(follow_symlinks=False)):
        warnings.warn(f"{entry.path} is not a regular file, so it is skipped", stacklevel=1)
    return regular
