"""Cuts a text into pieces, cleans them, and maps places in a clean piece back to bytes."""

from __future__ import annotations

import codecs
import io
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex

from lsazip.errors import LimitError
from lsazip.text.splitters import Ids, Places

PIECE_CHARS = 1 << 18
MAX_TOKEN_CHARS = 1 << 24
_BYTE_ORDER_MARKS = {
    "utf-8-sig": (codecs.BOM_UTF8,),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
}


def read_pieces(text: io.TextIOBase, cuts: Sequence[str]) -> Iterator[str]:
    """All of `text`, cut only just before a match of one of the patterns `cuts`."""
    rest = text.read(PIECE_CHARS)
    while more := text.read(PIECE_CHARS):
        searches = (_last(cut).search(rest, max(1, len(rest) - 2 * PIECE_CHARS)) for cut in cuts)
        if match := next(filter(None, searches), None):
            yield rest[: match.start()]
            rest = rest[match.start() :]
        elif len(rest) > MAX_TOKEN_CHARS:
            raise LimitError(
                f"a token is longer than the limit of {MAX_TOKEN_CHARS:,} characters: "
                "try --tokens chars"
            )
        rest += more
    if rest:
        yield rest


@cache
def _last(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.REVERSE)


def mark_length(text: io.TextIOWrapper) -> int:
    """The bytes of the byte order mark that reading `text` is about to skip."""
    assert isinstance(text.buffer, io.BufferedReader)
    marks, head = _BYTE_ORDER_MARKS.get(text.encoding, ()), text.buffer.peek()
    return len(marks[0]) if head.startswith(marks) else 0


@dataclass(frozen=True)
class Cleaner:
    """Removes the differences between copies of a text that are not its content."""

    lowercase: bool
    normalize: bool

    def clean(self, piece: str) -> str:
        piece = piece.replace("\ufeff", "")  # byte order marks, as in files joined by cat
        if "\r" in piece:
            piece = piece.replace("\r\n", "\n").replace("\r", "\n")
        if self.lowercase:
            piece = piece.lower()
        return unicodedata.normalize("NFC", piece) if self.normalize else piece

    def raw_places(self, piece: str, cleaned: str, places: Places) -> Places:
        """Where the characters at `places` of `cleaned` come from in `piece`."""
        if cleaned == piece:
            return places
        # Fully decomposed, the two have the same length up to every token.
        codes = _code_points(piece)
        lengths = _each_character(codes, lambda char: _decomposed_length(self.clean(char)))
        lengths[1:][(codes[:-1] == ord("\r")) & (codes[1:] == ord("\n"))] = 0
        wanted = measured_starts(cleaned, _decomposed_length)[places]
        return np.searchsorted(_starts(lengths), wanted, "right") - 1


def byte_starts(piece: str, encoding: str) -> Places:
    """The byte at which each character of `piece` starts in `encoding`, and then its end."""
    mark = len("".encode(encoding))
    return measured_starts(piece, lambda char: len(char.encode(encoding, "replace")) - mark)


def measured_starts(text: str, length: Callable[[str], int]) -> Places:
    """Where each character starts, and then where `text` ends, if each has this `length`."""
    return _starts(_each_character(_code_points(text), length))


def _decomposed_length(char: str) -> int:
    return len(unicodedata.normalize("NFD", char))


def _code_points(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _each_character(codes: Ids, function: Callable[[str], int]) -> Places:
    """`function` of every character, called once for each different one."""
    table = np.bincount(codes)
    present = np.flatnonzero(table)
    table[present] = [function(chr(code)) for code in present.tolist()]
    return table.take(codes)


def _starts(lengths: Places) -> Places:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts
