"""What a model knew before the text began, as read-only arrays that can live in a file."""

from __future__ import annotations

import errno
import io
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

from lsazip.errors import DamagedError, InputError, LsazipError
from lsazip.priors.content import Kind as Kind
from lsazip.priors.content import name_of
from lsazip.priors.loading import MappedFile, contents
from lsazip.priors.reading import ITEM_CODES, newer_file, parse
from lsazip.priors.writing import write

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.system.privacy import Barrier

T = TypeVar("T")


class Prior:
    """Named flat arrays with their settings. Threads and processes may share one.

    A checksum finds damage, but anyone can forge one. So whoever reads the arrays asks for them
    through `array` and `setting`, and keeps every index that they hold within bounds.
    """

    def __init__(self, kind: Kind, settings: Mapping[str, Any], arrays: Mapping[str, Buffer]):
        """`settings` is JSON data. The arrays are not copied, and must not change afterwards."""
        self.kind = kind
        self.settings: dict[str, Any] = json.loads(json.dumps(settings))
        self.arrays = {name: _flat(array) for name, array in arrays.items()}
        self.source = f"the {kind.name}"  # what errors call it
        self.barriers: frozenset[Barrier] = frozenset()  # of the files that it was made from
        self._mapped: MappedFile | None = None

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], kind: Kind | None = None, map_above: int | None = None
    ) -> Prior:
        """Read a file. With `kind`, it must be of that kind, and of that version or an older one.

        A file of more than `map_above` bytes is mapped instead. If it is one that a user may
        overwrite, whatever uses it must call `guard`.
        """
        with open(path, "rb") as file:  # noqa: PTH123
            return cls.from_file(file, kind, os.fspath(path), map_above)

    @classmethod
    def from_file(
        cls,
        file: BinaryIO,
        kind: Kind | None,
        source: str,
        map_above: int | None = None,
        resident: bool = True,
    ) -> Prior:
        """A mapped file that is not `resident` takes only the memory of what has been read since
        the last `release_memory`. That suits whoever goes through it once."""
        data, mapped = contents(file, map_above, resident)
        return cls._parsed(data, source, kind, mapped)

    @classmethod
    def from_bytes(cls, data: bytes, kind: Kind | None = None, source: str = "the data") -> Prior:
        return cls._parsed(memoryview(bytes(data)), source, kind)

    @classmethod
    def _parsed(
        cls, data: memoryview, source: str, kind: Kind | None, mapped: MappedFile | None = None
    ) -> Prior:
        description, arrays = parse(data, source, mapped.release_memory if mapped else None)
        found = Kind(description["kind"], description["version"])
        prior = cls(found, description["settings"], arrays)
        prior.source, prior._mapped = source, mapped
        prior.name = description["name"]
        return prior.of_kind(kind) if kind else prior

    def of_kind(self, kind: Kind) -> Prior:
        """Itself, if it is of that kind, and of that version or an older one."""
        if self.kind.name != kind.name:
            raise InputError(f"{self.source} is of the kind {self.kind.name!r}, not {kind.name!r}")
        if self.kind.version > kind.version:
            raise newer_file(self.source)
        return self

    @property
    def can_change(self) -> bool:
        return bool(self._mapped and self._mapped.has_name)

    def check_unchanged(self) -> None:
        """DamagedError if the arrays are those of a mapped file, which was overwritten since."""
        if self._mapped:
            self._mapped.check_unchanged(self.source)

    def release_memory(self) -> None:
        if self._mapped:
            self._mapped.release_memory()

    def guard(self, user: object) -> None:
        """Make each public method of `user` check before and after its work that the arrays are
        unchanged. It costs nothing unless they are mapped from a file that has a name."""
        if self._mapped and self.can_change:
            for name in dir(type(user)):
                if callable(getattr(type(user), name)) and not name.startswith("_"):
                    setattr(user, name, self._mapped.checked(getattr(user, name), self.source))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """The file appears whole or not at all. Equal priors give equal files.

        Stored data may depend on a file that is there, so other content stays, unless `overwrite`.
        """
        from lsazip.system.new_file import open_output

        if not overwrite and os.path.isfile(path) and os.path.getsize(path):  # noqa: PTH113, PTH202
            with open(path, "rb") as there:  # noqa: PTH123
                if there.read(len(ours := self.to_bytes()) + 1) == ours:
                    return
            raise _in_the_way(path)
        with open_output(path, self.barriers) as file:
            self.write(file)

    def write(self, file: BinaryIO) -> None:
        self.check_unchanged()
        write(file, self.kind, self.settings, self.arrays)
        self.check_unchanged()

    def to_bytes(self) -> bytes:
        self.write(file := io.BytesIO())
        return file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        """By content, not by path: the other side may be another machine."""
        return Prior.from_bytes, (self.to_bytes(), None, self.source), {"barriers": self.barriers}

    @cached_property
    def name(self) -> str:
        """A hash of the content, in hexadecimal. A file records it, under its checksum."""
        return name_of(self.kind, self.settings, self.arrays)

    def array(self, name: str, code: str, length: int | None = None) -> memoryview:
        """The array `name`, which must have `length` items of the struct module's type `code`."""
        array = self.arrays.get(name)
        if array is None or array.format != code or length not in (None, len(array)):
            raise self.damaged(f"its array {name!r} is missing or has the wrong shape")
        return array

    def setting(self, name: str, kind: type[T]) -> T:
        value = self.settings.get(name)
        if type(value) is not kind:
            raise self.damaged(f"its setting {name!r} is missing or of the wrong type")
        return value

    def damaged(self, reason: str) -> DamagedError:
        return DamagedError(f"{self.source} is damaged: {reason}")

    def describe(self) -> dict[str, object]:
        """A row for `lsazip info`. Unlike loading, it also checks the name against the content."""
        if self.name != name_of(self.kind, self.settings, self.arrays):
            raise self.damaged("its name is not that of its content")
        size = sum(array.nbytes for array in self.arrays.values())
        row = {"kind": self.kind.name, "name": self.name, "memory_bytes": size}
        return row | {key: value for key, value in self.settings.items() if key not in row}


def refuse_other_kind(path: str | os.PathLike[str], kind: Kind) -> None:
    """Raise FileExistsError if `path` is a sound stored file, and not of this kind."""
    if os.path.isfile(path):  # noqa: PTH113
        with suppress(LsazipError, PermissionError), open(path, "rb") as file:  # noqa: PTH123
            if Prior.from_file(file, None, "", map_above=0, resident=False).kind.name != kind.name:
                raise _in_the_way(path)


def _in_the_way(path: str | os.PathLike[str]) -> FileExistsError:
    message = "holds something else, which stored data may need; pass overwrite=True"
    return FileExistsError(errno.EEXIST, message, os.fspath(path))


def _flat(array: Buffer) -> memoryview:
    view = memoryview(array)
    code: Any = view.format
    if code in ("l", "L"):  # a C long, whose size depends on the system
        code = {"l4": "i", "L4": "I", "l8": "q", "L8": "Q"}[f"{code}{view.itemsize}"]
    if code not in ITEM_CODES.values():
        raise TypeError(f"an array of type {code!r} cannot be stored")
    flat: memoryview = view.cast("B").cast(code)
    return flat.toreadonly()
