"""Where each character of a text starts in its file."""

from __future__ import annotations

import codecs
import io

import numpy as np

from lsazip.tokenizers.arrays import Places, code_points, lengths_of, starts_of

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
