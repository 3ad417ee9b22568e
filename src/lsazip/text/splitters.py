"""The tokenizers: each turns a piece of text into ids, and knows where a text may be cut."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache
from typing import ClassVar, Self, TypeAlias

import numpy as np
import regex
from numpy.typing import NDArray

from lsazip._core.tokenize.word_table import WordTable
from lsazip.errors import InputError

Ids: TypeAlias = NDArray[np.uint32]
Places: TypeAlias = NDArray[np.int64]

CODE_POINTS = 0x110000
ID_LIMIT = 2**32
_BY_CHARACTER = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70"  # the last two lengthen a kana
_JOINERS = "'’\u200c\u200d"  # Persian and Indic spelling put zero-width joiners inside words
_BEFORE_SPACE = r"(?<!\r)\n|[^\S\n]"
BEFORE_CHARACTER = r"[^\p{M}\n\ufeff\u1160-\u11ff]|(?<!\r)\n"  # NFC joins marks and Hangul vowels


class CharClass(IntEnum):
    """What a character does in `WordTable.scan`."""

    SPACE = 1  # separates tokens
    SINGLE = 2  # is a token
    LEADER = 3  # is a token together with the next character
    JOINER = 4  # continues a run between two letters, and is otherwise a token
    RUN = 5  # forms a token with its neighbours of this class and the next
    LETTER = 6


class Vocabulary:
    """A tokenizer, with the tokens that it has numbered so far."""

    name: str
    alphabet: int | None = None  # the default for models
    normalizes: ClassVar[bool] = False  # whether it reads text in NFC
    cuts: ClassVar[tuple[str, ...]] = (_BEFORE_SPACE,)  # where no token spans, best first

    def select(self, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each piece of a text, and the same with spaces in place of what is left out."""
        return ((piece, piece) for piece in pieces)

    def ids(self, text: str) -> Ids:
        return self.split(text)[0]

    def split(self, text: str) -> tuple[Ids, Places]:
        """The id of each token of `text`, and the index at which it starts."""
        raise NotImplementedError

    def text(self, id: int) -> str:
        """How the token `id` is spelled."""
        raise NotImplementedError

    def copy(self) -> Self:
        """A vocabulary that goes on numbering without changing this one."""
        return self


class Bytes(Vocabulary):
    name, alphabet = "bytes", 256

    def text(self, id: int) -> str:
        return chr(id) if id < 0x80 else f"\\x{id:02x}"


class Scanned(Vocabulary):
    """Splits by the class of each character, and numbers tokens by first appearance."""

    def __init__(self, table: WordTable | None = None) -> None:
        self._table = WordTable() if table is None else table

    def __len__(self) -> int:
        return len(self._table)

    @staticmethod
    def classify(char: str) -> CharClass:
        raise NotImplementedError

    def split(self, text: str) -> tuple[Ids, Places]:
        ids, starts = np.empty(len(text), np.uint32), np.empty(len(text), np.int64)
        count = self._table.scan(text, _class_cache(self.name), self.classify, ids, starts)
        return ids[:count].copy(), starts[:count]

    def text(self, id: int) -> str:
        return self._table.spelling(id)

    def copy(self) -> Self:
        return type(self)(self._table.copy())


@cache
def _class_cache(tokenizer: str) -> bytearray:
    return bytearray(CODE_POINTS)


class Words(Scanned):
    name, alphabet, normalizes = "words", 1_000_000, True
    cuts = (
        _BEFORE_SPACE,
        rf"[^\p{{L}}\p{{M}}\p{{N}}\n\ufeff{_JOINERS}]|(?!\p{{M}})[{_BY_CHARACTER}]",
    )
    _CLASSES = regex.compile(
        rf"(?P<SINGLE>[{_BY_CHARACTER}])|(?P<LETTER>[\p{{L}}\p{{M}}])"
        rf"|(?P<RUN>\p{{N}})|(?P<JOINER>[{_JOINERS}])"
    )

    @staticmethod
    def classify(char: str) -> CharClass:
        if match := Words._CLASSES.match(char):
            return CharClass[str(match.lastgroup)]
        return CharClass.SPACE if char.isspace() else CharClass.SINGLE


class Whitespace(Scanned):
    name, alphabet, normalizes = "whitespace", 1_000_000, True

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if char.isspace() else CharClass.RUN


class Chars(Scanned):
    name, alphabet, normalizes = "chars", CODE_POINTS, True
    cuts = (_BEFORE_SPACE, BEFORE_CHARACTER)  # a sigma's lower case depends on its neighbours

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SINGLE


class Kjv(Scanned):
    """The recipe of Feder, Fogel and Urbanke for Project Gutenberg's King James Bible."""

    name, alphabet = "kjv", 100_000
    cuts = (r"(?<!\r)\n|\r", _BEFORE_SPACE)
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
                piece = pattern.sub(lambda match: " " * len(match[0]), piece)
            yield raw, piece
            if end:
                return


class DecimalIds(Scanned):
    """Ids as people write them: apart by spaces or commas, perhaps in brackets."""

    name = "ids"
    cuts = (_BEFORE_SPACE, r"[,;]")
    # Not "024" or "1.000", which may be thousands. Exponents are how numpy's savetxt writes.
    _NUMBER = re.compile(r'("?)((0|[1-9][0-9]{0,9})(\.0)?|[0-9](\.[0-9]+)?[eE]\+0?[0-9])\1')

    def __init__(self, table: WordTable | None = None) -> None:
        super().__init__(table)
        self._values = np.empty(0, np.uint32)  # of the spellings in the table

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if char.isspace() or char in ",;[]" else CharClass.RUN

    def split(self, text: str) -> tuple[Ids, Places]:
        numbers, starts = super().split(text)
        added = map(self._table.spelling, range(len(self._values), len(self._table)))
        self._values = np.append(self._values, np.fromiter(map(self._value, added), np.uint32))
        return self._values[numbers], starts

    def text(self, id: int) -> str:
        return str(id)

    def _value(self, spelling: str) -> int:
        value = float(spelling.strip('"')) if self._NUMBER.fullmatch(spelling) else -1.0
        if not (value.is_integer() and 0 <= value < ID_LIMIT):
            raise InputError(f"{spelling[:40]!r} is not an id, a whole number below 2^32")
        return int(value)
