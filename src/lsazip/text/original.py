"""A text's own bytes, which a figure in bits per byte must restore."""

from __future__ import annotations

from functools import cached_property

import numpy as np

import lsazip
from lsazip.errors import LimitError
from lsazip.text.offsets import ByteOffsets
from lsazip.text.reading import Held, open_text
from lsazip.tokenizers.arrays import Places, utf8_places

MAX_BYTES = 1 << 29
_CR, _LF = b"\r\n"


class Original:
    """`plain` is the text in UTF-8 with LF for every line end, as tokenizers read it.

    Nothing is decoded until it is asked for, since a file that is read as bytes may be no text.
    """

    def __init__(self, source: Held, encoding: str | None) -> None:
        self._source, self._encoding, self.size = source, encoding, len(source.data)
        if self.size > MAX_BYTES:
            raise LimitError(f"{source.name}: --per-byte is limited to {MAX_BYTES:,} bytes")

    @cached_property
    def _recoded(self) -> tuple[bytes, tuple[Places, Places] | None]:
        """The text in UTF-8 and, unless it was so, where each character starts before and after."""
        with open_text(self._source, self._encoding) as stream:
            offsets, text = ByteOffsets(stream), stream.read()
            if stream.encoding == "utf-8":
                return text.encode(), None
        moves = offsets.advance(text), utf8_places(text, np.arange(len(text) + 1))
        return text.encode("utf-8", "surrogatepass"), moves

    @cached_property
    def plain(self) -> bytes:
        return self._recoded[0].replace(b"\r\n", b"\n").replace(b"\r", b"\n")

    @cached_property
    def _line_ends(self) -> tuple[Places, Places]:
        """Where each starts before it is made plain, and its kind: LF, CRLF or CR. Or none."""
        data = self._recoded[0]
        codes = np.frombuffer(data + b" " if _CR in data else b" ", np.uint8)
        places = np.flatnonzero((codes == _CR) | (codes == _LF))
        places = places[(codes[places] == _CR) | (codes[places - 1] != _CR)]
        return places, np.where(codes[places] == _LF, 0, np.where(codes[places + 1] == _LF, 1, 2))

    def places(self, offsets: Places) -> Places:
        """Where the bytes at `offsets` of the file are in `plain`."""
        places, (ends, kinds) = self._recoded_places(offsets), self._line_ends
        return places - np.searchsorted(ends[kinds == 1], places) if len(ends) else places

    def line_end_bits(self, size: int) -> float:
        """What it takes to tell the kinds of line end apart, in the first `size` bytes."""
        ends, kinds = self._line_ends
        if not len(ends):
            return 0.0
        [count] = np.searchsorted(ends, self._recoded_places(np.array([size])))
        return lsazip.codelength(kinds[:count], lsazip.predictor("kt", alphabet=3))

    def _recoded_places(self, offsets: Places) -> Places:
        data, moves = self._recoded
        if moves is None:
            return (offsets - (self.size - len(data))).clip(0)  # past a byte order mark
        return moves[1].take(np.searchsorted(moves[0], offsets), mode="clip")
