"""What the tokenizers `hf:` and `sp:` share. Each takes its pieces from another package."""

from __future__ import annotations

import copy
import re
from typing import Self

from lsazip.tokenizers.arrays import utf8
from lsazip.tokenizers.tokenizer import Tokenizer

CONTEXT_CHARS = 128  # more than the longest word that WordPiece splits
_SURROGATE = re.compile("[\ud800-\udfff]")


def without_surrogates(text: str) -> str:
    """A Python string can hold one, and those packages cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class Subwords(Tokenizer):
    """Gives the ids that the whole text would get at once, without special tokens.

    Each part of a long text is encoded after the end of the one before, so that it gets no mark
    of a start.
    """

    _context = ""

    def following(self, piece: str) -> Self:
        twin = copy.copy(self)
        twin._context = (self._context + piece[-CONTEXT_CHARS:])[-CONTEXT_CHARS:]
        return twin


class OpenSubwords(Subwords):
    """For a stored model: each text that has no piece is a word of its own, numbered as it comes.

    As one unknown token they would be common, and a run of them cheaper than prose.
    """

    _mark, _gap = "", b""  # what comes before such a text in its word, and usually in a record

    def _open(self) -> None:
        assert self.alphabet is not None
        self._n_pieces, self._unknown, self.unknown = self.alphabet, self.unknown, None
        self._numbers: dict[str, int] = {}
        self._unencoded: list[str] = []

    def _number(self, text: str) -> int:
        if text not in self._numbers:
            self._numbers[text] = self._n_pieces + len(self._unencoded)
            self._unencoded.append(text)
        return self._numbers[text]

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._numbers, twin._unencoded = self._numbers.copy(), self._unencoded.copy()
        return twin

    def word(self, id: int) -> str:
        if id < self._n_pieces:
            return super().word(id)
        return self._mark + self._unencoded[id - self._n_pieces]

    def text(self, id: int) -> str:
        return super().text(id) if id < self._n_pieces else self.word(id)

    def written(self, id: int) -> bytes:
        if id < self._n_pieces:
            return super().written(id)
        return self._gap + utf8(self._unencoded[id - self._n_pieces])
