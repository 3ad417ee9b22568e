"""Where each character of a text starts in its file."""

from __future__ import annotations

import codecs

import numpy as np

from lsazip.text.decoding import TextStream
from lsazip.tokenizers.arrays import Places, code_points, lengths_of, starts_of, utf8_starts

_SHIFTING = ("iso2022", "hz", "utf-7")  # a character's bytes depend on the characters before it


class ByteOffsets:
    """Follows the pieces of a file from `open_text`."""

    def __init__(self, text: TextStream) -> None:
        self._offset = len(text.mark)
        self._is_utf8 = text.codec == "utf-8"
        self._is_shifting = text.codec.startswith(_SHIFTING)
        self._encoder = codecs.getincrementalencoder(text.codec)("replace")

    def advance(self, piece: str) -> Places:
        """The byte at which each character of the next piece starts, and then its end."""
        if self._is_utf8:
            starts = utf8_starts(piece)
        elif self._is_shifting:
            starts = starts_of(np.fromiter(map(self._length, piece), np.int64, len(piece)))
        else:
            starts = starts_of(lengths_of(code_points(piece), self._length))
        starts += self._offset
        self._offset = int(starts[-1])
        return starts

    def _length(self, char: str) -> int:
        return len(self._encoder.encode(char, final=not self._is_shifting))
