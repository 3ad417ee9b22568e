"""An output may hold its inputs word for word, so nobody may read it who cannot read them all.

A command names its inputs once, with `note_inputs`, and so does whatever loads a model or a
tokenizer by name. Every file that the command then writes through `new_file` is narrowed to their
readers, however deep in the library it is written.
"""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from lsazip.system.access import READ, SEARCH, Access

_INPUTS: ContextVar[list[str]] = ContextVar("inputs")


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


def narrowed(access: Access, output: Path) -> Access:
    """`access`, less whoever cannot read one of the job's inputs."""
    if sys.platform == "win32":
        return access
    for barrier, right in _barriers(Path(os.path.realpath(output))):
        if not access.mode & 0o077:
            break
        if not barrier.lets_everyone(right):
            shared = barrier.group == access.group and barrier.lets_group(right) and not access.acl
            mode = access.mode & (0o770 if shared else 0o700)
            access = access._replace(owner=os.geteuid(), mode=mode, acl=None)
    return access


def _barriers(output: Path) -> Iterator[tuple[Access, int]]:
    """Each input file and each folder on the way to it, with the right that a reader needs there.
    A folder that holds the output as well guards both alike."""
    seen = set(output.parents)
    for name in _INPUTS.get([]):
        for file in _files(name):
            with suppress(OSError):  # what cannot be reached was not read
                if stat.S_ISREG((access := Access.of(file)).status.st_mode):
                    yield access, READ
                    path = Path(os.path.realpath("/dev/stdin" if file == 0 else str(file)))
                    for folder in set(path.parents) - seen:
                        seen.add(folder)
                        yield Access.of(folder), SEARCH


def _files(name: str) -> Iterator[int | Path]:
    yield 0 if name == "-" else Path(name)
    for folder, _, names in os.walk(name):
        yield from (Path(folder, name) for name in names)
