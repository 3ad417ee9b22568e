"""Ids and places as arrays, and the arithmetic of places in a text."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Sized
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[np.uint32]
Places: TypeAlias = NDArray[np.int64]

NO_IDS: Ids = np.empty(0, np.uint32)


def join_ids(parts: list[Ids]) -> Ids:
    return parts[0] if len(parts) == 1 else np.concatenate([NO_IDS, *parts])


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def as_lines(texts: Sequence[str]) -> str:
    """Records as one text, with a line end after each."""
    return "\n".join([*texts, ""])


def line_ends(texts: Sequence[Sized]) -> Places:
    """Where those line ends stand."""
    return starts_of(lengths(texts) + 1)[1:] - 1


def lengths(parts: Sequence[Sized]) -> Places:
    return np.fromiter(map(len, parts), np.int64, len(parts))


def utf8_places(text: str, places: Places) -> Places:
    """The bytes at which the characters at `places` start in UTF-8."""
    if text.isascii():
        return places
    codes = code_points(text)
    return starts_of(np.searchsorted([0, 0x80, 0x800, 0x10000], codes, "right"))[places]


def character_places(data: bytes, places: Places) -> Places:
    """The characters that hold the bytes at `places` of some UTF-8."""
    later_bytes = np.flatnonzero(np.frombuffer(data, np.uint8) >> 6 == 2)
    return places - np.searchsorted(later_bytes, places, "right")


def code_points(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def lengths_of(codes: Ids, length: Callable[[str], int]) -> Places:
    """The `length` of every character, which is called once for each different one."""
    table = np.bincount(codes)
    present = np.flatnonzero(table)
    table[present] = [length(chr(code)) for code in present.tolist()]
    return table.take(codes)


def starts_of(lengths: Places) -> Places:
    """Where each of some things in a row starts, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
