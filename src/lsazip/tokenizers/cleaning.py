"""Removes the differences between copies of a text that are not its content."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from lsazip._core.tokenize.characters import non_ascii_characters
from lsazip.tokenizers.arrays import Places, code_points, lengths_of, starts_of
from lsazip.tokenizers.patterns import unicode_pattern

if TYPE_CHECKING:
    import regex

_DOTTED = ("i\u0307", "I\u0307")  # Turkish İ as `lower` leaves it, and decomposed
_MAY_COMPOSE = r"[\P{NFC_Quick_Check=Yes}\p{M}]"
_MANY_MARKS = r"\p{M}{12,}"
_STRIDE = 32  # every run that is long enough to matter shows at this stride


def cleaned(text: str, lowercase: bool, normalizes: bool, ignored: str) -> str:
    """With LF for each line end, and without the characters in the class `ignored`."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if lowercase:
        text = lowered(text)
    if text.isascii():
        return text
    present = non_ascii_characters(text)
    for char in re.findall(f"[{ignored}]", present) if ignored else ():
        text = text.replace(char, "")
    may_compose = normalizes and unicode_pattern(_MAY_COMPOSE).search(present)
    return composed(text) if may_compose else text


def raw_places(text: str, clean: str, places: Places, cleaning: Callable[[str], str]) -> Places:
    """Where the characters at `places` of `clean` come from in `text`."""
    # Fully decomposed, the two have the same length up to every token.
    codes = code_points(text)
    lengths = lengths_of(codes, lambda char: _decomposed_length(cleaning(char)))
    for pair in ["\r\n", *_DOTTED] if cleaning("I") == "i" else ["\r\n"]:
        lengths[1:][(codes[:-1] == ord(pair[0])) & (codes[1:] == ord(pair[1]))] = 0
    wanted = starts_of(lengths_of(code_points(clean), _decomposed_length))[places]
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
