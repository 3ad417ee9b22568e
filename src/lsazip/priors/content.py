"""The name and the checksum of a stored file. Neither depends on where its arrays lie."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from lsazip._core.runtime.checksum import crc32

if TYPE_CHECKING:
    from typing_extensions import Buffer

FORMAT = 1
NAME_DIGITS = 32
_PIECE_BYTES = 4 << 20


class Kind(NamedTuple):
    """What a stored file is for, and the version of its arrays and settings."""

    name: str
    version: int


class Spooled(Protocol):
    """An array that is read in pieces, since it may be larger than the memory."""

    @property
    def format(self) -> str: ...

    def __len__(self) -> int: ...

    def pieces(self) -> Iterable[Buffer]: ...


Arrays = Mapping[str, memoryview | Spooled]


def description_of(kind: Kind, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {"kind": kind.name, "version": kind.version, "settings": settings}


def name_of(kind: Kind, settings: Mapping[str, Any], arrays: Arrays) -> str:
    from hashlib import sha256

    digest = sha256(_outline(description_of(kind, settings), arrays))
    for piece in pieces(arrays):
        digest.update(piece)
    return digest.hexdigest()[:NAME_DIGITS]


def checksum(
    description: Mapping[str, Any], arrays: Arrays, after_piece: Callable[[], None] | None = None
) -> int:
    """The same in every format, so that a newer file can be told from a damaged one."""
    check = crc32(_outline(description, arrays))
    for piece in pieces(arrays):
        check = crc32(memoryview(piece).cast("B"), check)
        if after_piece:
            after_piece()
    return check


def pieces(arrays: Arrays) -> Iterator[Buffer]:
    """The items of all the arrays, in the order of their names."""
    for _, array in sorted(arrays.items()):
        if isinstance(array, memoryview):
            step = _PIECE_BYTES // array.itemsize
            yield from (array[start : start + step] for start in range(0, len(array), step))
        else:
            yield from array.pieces()


def _outline(description: Mapping[str, Any], arrays: Arrays) -> bytes:
    shapes = {name: [array.format, len(array)] for name, array in arrays.items()}
    return json.dumps([description, shapes], sort_keys=True).encode()
