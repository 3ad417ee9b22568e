"""An output may hold its inputs word for word, so nobody may read it who cannot read them all.

A command names its inputs once, with `note_inputs`, and so does whatever loads a model or a
tokenizer by name. Every file that the command then writes through `new_file` is narrowed to their
readers, however deep in the library it is written. In Python a model or a dictionary keeps
the `barriers` of the files that it was made from, and they narrow what it saves.
"""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, cast

from lsazip.system.access import READ, SEARCH, Access

_INPUTS: ContextVar[list[str]] = ContextVar("inputs")


class Barrier(NamedTuple):
    """A file, or a folder above one, that not everyone may pass."""

    group: int | None  # whose members all may
    folder: Path | None


@contextmanager
def one_job(*inputs: str | os.PathLike[str] | None) -> Iterator[list[str]]:
    """`inputs` and those that are noted inside, all of which it yields, bind the outputs that are
    written inside."""
    token = _INPUTS.set([])
    try:
        note_inputs(inputs)
        yield _INPUTS.get()
    finally:
        _INPUTS.reset(token)


def note_inputs(inputs: Iterable[str | os.PathLike[str] | None]) -> None:
    """Each is a file, a folder, or - for standard input. A name that is no file is ignored."""
    for name in (os.fspath(each) for each in inputs if each):
        _INPUTS.get([]).extend({name, os.path.expanduser(name)})  # noqa: PTH111


def barriers(inputs: Iterable[str | int | os.PathLike[str]]) -> frozenset[Barrier]:
    """What now shuts people out of `inputs`, which may also be descriptors."""
    if sys.platform == "win32":
        return frozenset()
    return frozenset(
        Barrier(access.group if access.lets_group(right) else None, folder)
        for access, right, folder in _on_the_way(inputs)
        if not access.lets_everyone(right)
    )


def narrowed(access: Access, output: Path, inherited: frozenset[Barrier]) -> Access:
    """`access`, less whoever cannot pass the `inherited` barriers or those of the job's inputs."""
    if not access.mode & 0o077:
        return access
    around = Path(os.path.realpath(output)).parents  # these folders guard the output as well
    for group, folder in inherited | barriers(_INPUTS.get([])):
        if folder not in around:
            mode = access.mode & (0o770 if group == access.group and not access.acl else 0o700)
            access = access._replace(owner=os.geteuid(), mode=mode, acl=None)
    return access


def _on_the_way(
    inputs: Iterable[str | int | os.PathLike[str]],
) -> Iterator[tuple[Access, int, Path | None]]:
    """Each input file and each folder above it, with the right that a reader needs there."""
    seen: set[Path] = set()
    for file in chain.from_iterable(map(_files, inputs)):
        with suppress(OSError):  # what cannot be reached was not read
            if stat.S_ISREG((access := Access.of(file)).status.st_mode):
                yield access, READ, None
                path = Path(os.path.realpath(f"/dev/fd/{file}" if isinstance(file, int) else file))
                for folder in set(path.parents) - seen:
                    seen.add(folder)
                    yield Access.of(folder), SEARCH, folder


def _files(name: str | int | os.PathLike[str]) -> Iterator[int | Path]:
    if isinstance(name, int) or name == "-":
        yield name if isinstance(name, int) else 0
        return
    yield Path(name)
    for folder, _, names in os.walk(name):
        yield from (Path(folder, each) for each in names)


def descriptors(*sources: object) -> list[int]:
    """Of those of `sources` that are open files."""
    found = []
    for source in sources:
        with suppress(AttributeError, OSError, ValueError):
            found.append(cast(IO[bytes], source).fileno())
    return found
