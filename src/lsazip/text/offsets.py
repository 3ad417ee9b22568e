"""Where each character of a text starts in its file."""

from __future__ import annotations

import codecs
import io
from collections.abc import Callable

import numpy as np

from lsazip.text.vocabulary import Ids, Places

_BYTE_ORDER_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
}
_SHIFTING = ("iso2022", "hz", "utf-7")  # a character's bytes depend on the characters before it


class ByteOffsets:
    """Follows the pieces of a file from `open_text`. Make it before any is read."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        assert isinstance(text.buffer, io.BufferedReader)
        marks = _BYTE_ORDER_MARKS.get(text.encoding, ())
        self._offset = len(marks[0]) if text.buffer.peek().startswith(marks) else 0
        self._is_shifting = text.encoding.startswith(_SHIFTING)
        self._encoder = codecs.getincrementalencoder(text.encoding)("replace")
        self._encoder.encode("")  # past its own byte order mark

    def advance(self, piece: str) -> Places:
        """The byte at which each character of the next piece starts, and then its end."""
        if self._is_shifting:
            lengths = np.fromiter(map(self._length, piece), np.int64, len(piece))
        else:
            lengths = lengths_of(code_points(piece), self._length)
        starts = self._offset + starts_of(lengths)
        self._offset = int(starts[-1])
        return starts

    def _length(self, char: str) -> int:
        return len(self._encoder.encode(char, final=not self._is_shifting))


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
