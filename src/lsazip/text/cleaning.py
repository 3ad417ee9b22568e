"""Removes the differences between copies of a text that are not its content."""

from __future__ import annotations

import re
import unicodedata
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from lsazip._core.tokenize.characters import non_ascii_characters
from lsazip.text.offsets import code_points, lengths_of, starts_of
from lsazip.text.patterns import unicode_pattern
from lsazip.text.reading import plain_line_ends
from lsazip.text.vocabulary import Places, Vocabulary

if TYPE_CHECKING:
    import regex

_DOTTED = ("i\u0307", "I\u0307")  # Turkish İ as `lower` leaves it, and decomposed
_MAY_COMPOSE = r"[\P{NFC_Quick_Check=Yes}\p{M}]"
_MANY_MARKS = r"\p{M}{12,}"
_STRIDE = 32  # every run that is long enough to matter shows at this stride


class Cleaner:
    """Gives a piece of text the form in which `vocabulary` splits it."""

    def __init__(self, vocabulary: Vocabulary, lowercase: bool) -> None:
        self._lowercase, self._normalizes = lowercase, vocabulary.normalizes
        self._ignored = re.compile(f"[{vocabulary.ignored}]")

    def clean(self, piece: str) -> str:
        piece = plain_line_ends(piece)
        if self._lowercase:
            piece = lowered(piece)
        if piece.isascii():
            return piece
        present = non_ascii_characters(piece)
        for char in self._ignored.findall(present):
            piece = piece.replace(char, "")
        may_compose = self._normalizes and unicode_pattern(_MAY_COMPOSE).search(present)
        return composed(piece) if may_compose else piece

    def raw_places(self, piece: str, cleaned: str, places: Places) -> Places:
        """Where the characters at `places` of `cleaned` come from in `piece`."""
        if cleaned == piece:
            return places
        # Fully decomposed, the two have the same length up to every token.
        codes = code_points(piece)
        lengths = lengths_of(codes, lambda char: _decomposed_length(self.clean(char)))
        for pair in ["\r\n", *_DOTTED] if self._lowercase else ["\r\n"]:
            lengths[1:][(codes[:-1] == ord(pair[0])) & (codes[1:] == ord(pair[1]))] = 0
        wanted = starts_of(lengths_of(code_points(cleaned), _decomposed_length))[places]
        return np.searchsorted(starts_of(lengths), wanted, "right") - 1


def lowered(text: str) -> str:
    return text.lower().replace(_DOTTED[0], "i")


def composed(text: str) -> str:
    """`text` in NFC. Python alone sorts a run of marks in quadratic time."""
    many_marks = unicode_pattern(_MANY_MARKS)
    if many_marks.search(text[::_STRIDE]):
        text = many_marks.sub(_in_canonical_order, text)
    return unicodedata.normalize("NFC", text)


def _in_canonical_order(run: regex.Match[str]) -> str:
    marks = "".join(unicodedata.normalize("NFD", mark) for mark in run[0])
    groups = groupby(marks, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(group, key=unicodedata.combining)) for _, group in groups)


def _decomposed_length(char: str) -> int:
    return len(unicodedata.normalize("NFD", char))
