"""What a model knew before the text began, as read-only arrays that can live in a file."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from lsazip.errors import DamagedError, InputError
from lsazip.priors.reading import FORMAT, ITEM_CODES, map_file, newer_file, outline, parse

if TYPE_CHECKING:
    from typing_extensions import Buffer

T = TypeVar("T")
NAME_DIGITS = 32


class Kind(NamedTuple):
    """What a stored file is for, and the version of its arrays and settings."""

    name: str
    version: int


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

    @classmethod
    def load(cls, path: str | os.PathLike[str], kind: Kind | None = None) -> Prior:
        """Map a file. With `kind`, it must be of that kind, and of that version or an older one."""
        with open(path, "rb") as file:  # noqa: PTH123
            return cls._parsed(map_file(file), os.fspath(path), kind)

    @classmethod
    def from_bytes(cls, data: bytes, kind: Kind | None = None, source: str = "the data") -> Prior:
        return cls._parsed(memoryview(bytes(data)), source, kind)

    @classmethod
    def _parsed(cls, data: memoryview, source: str, kind: Kind | None) -> Prior:
        description, arrays = parse(data, source)
        found = Kind(description["kind"], description["version"])
        if kind and found.name != kind.name:
            raise InputError(f"{source} is of the kind {found.name!r}, not {kind.name!r}")
        if kind and found.version > kind.version:
            raise newer_file(source)
        prior = cls(found, description["settings"], arrays)
        prior.source = source
        prior.name = description["name"]
        return prior

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = True) -> None:
        """The file appears whole or not at all. Equal priors give equal files."""
        from pathlib import Path

        from lsazip.priors.writing import save

        save(self._description(), self.arrays, Path(path), overwrite)

    def to_bytes(self) -> bytes:
        from lsazip.priors.writing import to_bytes

        return to_bytes(self._description(), self.arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        """By content, not by path: the other side may be another machine."""
        return Prior.from_bytes, (self.to_bytes(), None, self.source)

    @cached_property
    def name(self) -> str:
        """A hash of the content, in hexadecimal. A file records it, under its checksum."""
        return self._hash()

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
        if self.name != self._hash():
            raise self.damaged("its name is not that of its content")
        size = sum(array.nbytes for array in self.arrays.values())
        row = {"kind": self.kind.name, "name": self.name, "memory_bytes": size}
        return row | {key: value for key, value in self.settings.items() if key not in row}

    def _description(self) -> dict[str, Any]:
        return {"format": FORMAT, "name": self.name, **self._identity()}

    def _identity(self) -> dict[str, Any]:
        return {"kind": self.kind.name, "version": self.kind.version, "settings": self.settings}

    def _hash(self) -> str:
        from hashlib import sha256

        digest = sha256(outline(self._identity(), self.arrays))
        for name in sorted(self.arrays):
            digest.update(self.arrays[name])
        return digest.hexdigest()[:NAME_DIGITS]


def _flat(array: Buffer) -> memoryview:
    view = memoryview(array)
    code: Any = view.format
    if code in ("l", "L"):  # a C long, whose size depends on the system
        code = {"l4": "i", "L4": "I", "l8": "q", "L8": "Q"}[f"{code}{view.itemsize}"]
    if code not in ITEM_CODES.values():
        raise TypeError(f"an array of type {code!r} cannot be stored")
    flat: memoryview = view.cast("B").cast(code)
    return flat.toreadonly()
