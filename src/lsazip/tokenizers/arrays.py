"""Ids and places as arrays, and the arithmetic of places in a text."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Sized
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lsazip._core.tokenize.id_counter import IdCounter

Ids: TypeAlias = NDArray[np.uint32]
Places: TypeAlias = NDArray[np.int64]

NO_IDS: Ids = np.empty(0, np.uint32)
_SPARE_IDS = 1 << 12  # a table of all the ids is worth making if it has so few unused
_STEP = 1 << 20  # ids between chances for Ctrl-C


def join_ids(parts: list[Ids]) -> Ids:
    return parts[0] if len(parts) == 1 else np.concatenate([NO_IDS, *parts])


def in_order_of_appearance(ids: Ids) -> Ids:
    """The different ids."""
    counter = IdCounter()
    for start in range(0, len(ids), _STEP):
        counter.add(ids[start : start + _STEP])
    return counter.totals()[0]


def distinct(ids: Ids) -> Ids:
    """The different ids, ascending."""
    return np.sort(in_order_of_appearance(ids))


def renumbered(ids: Ids) -> tuple[Ids, Ids]:
    """The `distinct` ids, and the place of each id among them. It is quicker than `np.unique`."""
    shifted = ids + np.uint32(1)  # so that END, which is the largest id, wraps round to 0
    top = int(shifted.max(initial=0))
    if top > len(ids) + _SPARE_IDS:
        types = distinct(ids)
        return types, np.searchsorted(types, ids).astype(np.uint32)
    is_used, table = np.zeros(top + 1, bool), np.empty(top + 1, np.uint32)
    is_used[places := shifted.astype(np.intp)] = True
    types = np.sort(np.flatnonzero(is_used).astype(np.uint32) - np.uint32(1))
    table[types + np.uint32(1)] = np.arange(len(types))
    return types, table[places]


def is_among(ids: Ids, ascending: Ids) -> NDArray[np.bool_]:
    """As `np.isin`, but a long `ascending` costs a short text almost nothing."""
    return np.searchsorted(ascending, ids) < np.searchsorted(ascending, ids, "right")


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
    return places if text.isascii() else utf8_starts(text)[places]


def utf8_starts(text: str) -> Places:
    """The same for every character, and then for the end."""
    is_first = np.frombuffer(utf8(text) + b" ", np.int8) >= -0x40  # of a character's bytes
    return np.flatnonzero(is_first).astype(np.int64, copy=False)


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
