"""The tokenizers that split a text by the class of each character."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cache
from typing import Self

import numpy as np

from lsazip._core.tokenize.word_table import WordTable
from lsazip.errors import InputError
from lsazip.text.patterns import unicode_pattern
from lsazip.text.vocabulary import BEFORE_CHARACTER, BEFORE_SPACE, Ids, Places, Vocabulary

CODE_POINTS = 0x110000
SEPARATOR = "\0"
# Scripts that put no spaces between words.
_BY_CHARACTER = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70"  # the last two lengthen a kana
    r"\p{Line_Break=Complex_Context}"  # Thai, Lao, Khmer, Burmese and their kin
    r"\p{Yi}\p{Javanese}\p{Balinese}"
)
_JOINERS = "'’\u200c\u200d"  # Persian and Indic spelling put zero-width joiners inside words
# Hints for layout, which are no part of a word's spelling.
_INVISIBLE = (
    r"\u00ad\u034f\u2060-\u2064\ufeff"  # the soft hyphen, and what prevents a break
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # the direction of writing
    r"\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"  # the choice of a glyph
)


class CharClass(IntEnum):
    """What a character does in `WordTable.scan`."""

    SPACE = 1  # separates tokens
    SINGLE = 2  # is a token
    LEADER = 3  # is a token together with the next character
    JOINER = 4  # continues a run between two letters, and is otherwise a token
    RUN = 5  # forms a token with its neighbours of this class and the next
    LETTER = 6


class Scanned(Vocabulary):
    """Splits by the class of each character, and numbers tokens by first appearance."""

    is_open = True
    _gap = b" "  # the usual one between tokens

    def __init__(self, table: WordTable | None = None) -> None:
        self._table = WordTable() if table is None else table

    def __len__(self) -> int:
        return len(self._table)

    @staticmethod
    def classify(char: str) -> CharClass:
        raise NotImplementedError

    def split(self, text: str) -> tuple[Ids, Places]:
        return self._scan(text, self.name, self.classify)

    def number(self, tokens: str) -> tuple[Ids, Places]:
        """As `split`, for tokens that are apart by `SEPARATOR` and may hold anything else."""
        return self._scan(tokens, SEPARATOR, _separate)

    def _scan(self, text: str, rule: str, classify: Callable[[str], int]) -> tuple[Ids, Places]:
        ids, starts = np.empty(len(text), np.uint32), np.empty(len(text), np.int64)
        count = self._table.scan(text, _class_cache(rule), classify, ids, starts)
        return ids[:count].copy(), starts[:count]

    def text(self, id: int) -> str:
        return self._table.spelling(id)

    def written(self, id: int) -> bytes:
        return self._gap + self._table.spelling(id).encode("utf-8", "surrogatepass")

    def copy(self) -> Self:
        return type(self)(self._table.copy())


@cache
def _class_cache(rule: str) -> bytearray:
    return bytearray(CODE_POINTS)


def _separate(char: str) -> CharClass:
    return CharClass.SPACE if char == SEPARATOR else CharClass.RUN


def _blank(match: re.Match[str]) -> str:
    """Spaces in place of `match`, so that the tokens after it keep their offsets."""
    return " " * len(match[0])


def _is_space(char: str) -> bool:
    return char.isspace() or char == "\u200b"  # the zero-width space parts words too


class Words(Scanned):
    name, alphabet, normalizes = "words", 1_000_000, True
    ignored = _INVISIBLE
    cuts = (
        BEFORE_SPACE,
        rf"[^\p{{L}}\p{{M}}\p{{N}}\n{_INVISIBLE}{_JOINERS}]|(?!\p{{M}})[{_BY_CHARACTER}]",
    )
    _CLASSES = (
        rf"(?P<SINGLE>[{_BY_CHARACTER}])|(?P<LETTER>[\p{{L}}\p{{M}}])"
        rf"|(?P<RUN>\p{{N}})|(?P<JOINER>[{_JOINERS}])"
    )

    @staticmethod
    def classify(char: str) -> CharClass:
        if char.isascii() and not char.isspace():  # so most English never waits for `regex`
            if char.isalnum():
                return CharClass.LETTER if char.isalpha() else CharClass.RUN
            return CharClass.JOINER if char in _JOINERS else CharClass.SINGLE
        if not char.isascii() and (match := unicode_pattern(Words._CLASSES).match(char)):
            return CharClass[str(match.lastgroup)]
        return CharClass.SPACE if _is_space(char) else CharClass.SINGLE


class Whitespace(Scanned):
    name, alphabet, normalizes = "whitespace", 1_000_000, True
    ignored = _INVISIBLE

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if _is_space(char) else CharClass.RUN


class Given(Whitespace):
    """The default for a list of tokens, which is taken as it is."""

    name = "given"


class Chars(Scanned):
    name, alphabet, normalizes, _gap = "chars", CODE_POINTS, True, b""
    cuts = (BEFORE_SPACE, BEFORE_CHARACTER)  # a sigma's lower case depends on its neighbours

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SINGLE


class Kjv(Scanned):
    """The recipe of Feder, Fogel and Urbanke for Project Gutenberg's King James Bible."""

    name, alphabet = "kjv", 100_000
    cuts = (r"(?<!\r)\n|\r", BEFORE_SPACE)
    _START = re.compile(r"\*\*\* START OF[^\r\n]*")
    _END = re.compile(r"\*\*\* END OF")
    _DROPPED = (re.compile(r"[0-9](?<![0-9]{2})[0-9]*:[0-9]+"), re.compile(r"’(?!s)"))

    @staticmethod
    def classify(char: str) -> CharClass:
        if char.isspace() or char in "*-":
            return CharClass.SPACE
        if char.isascii() and char.isalpha():
            return CharClass.LETTER
        return CharClass.LEADER if char == "’" else CharClass.SINGLE

    def select(self, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
        for index, raw in enumerate(pieces):
            piece = raw
            if index == 0 and (start := self._START.search(piece)):
                piece = " " * start.end() + piece[start.end() :]
            if end := self._END.search(piece):
                piece = piece[: end.start()]
            for pattern in self._DROPPED:
                piece = pattern.sub(_blank, piece)
            yield raw, piece
            if end:
                return


class Fasta(Scanned):
    """The residues of all the sequences, in capitals, without headers, comments or line ends."""

    name, _gap = "fasta", b""
    alphabet = 29  # the letters, a stop, and two marks of a gap
    cuts = (BEFORE_SPACE, BEFORE_CHARACTER)  # a whole chromosome may be one line
    _HEADER = re.compile(r"[>;][^\r\n]*")
    _REST_OF_LINE = re.compile(r"\A[^\r\n]*")
    _STRANGER = re.compile(r"[^A-Za-z*.\s\ufeff-]")

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if char.isspace() else CharClass.SINGLE

    def select(self, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
        in_header = False
        for raw in pieces:
            piece = self._REST_OF_LINE.sub(_blank, raw) if in_header else raw
            mark, end = max(map(raw.rfind, ">;")), max(map(raw.rfind, "\r\n"))
            in_header = mark > end or (in_header and end < 0)
            if mark >= 0:
                piece = self._HEADER.sub(_blank, piece)
            if stranger := self._STRANGER.search(piece):
                found = raw[stranger.start() :][:20].splitlines()[0]
                raise InputError(
                    f"is not FASTA: a sequence holds only letters and * - . but this has {found!r}"
                )
            yield raw, piece.upper()
