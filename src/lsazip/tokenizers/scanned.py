"""The tokenizers that split a text by the class of each character."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from typing import Self

import numpy as np

from lsazip._core.tokenize.word_table import WordTable
from lsazip.tokenizers.arrays import Ids, Places, as_lines, line_ends
from lsazip.tokenizers.patterns import unicode_pattern
from lsazip.tokenizers.tokenizer import BEFORE_CHARACTER, BEFORE_SPACE, RecordTokens, Tokenizer

CODE_POINTS = 0x110000
SEPARATOR = "\0"
_JAMO = range(0x1160, 0x1200)  # the vowels and endings that NFC joins into Hangul syllables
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
_BLANK = re.compile(rf"[\s\u200b-\u200d{_INVISIBLE}]*+")


class CharClass(IntEnum):
    """What a character does in `WordTable.scan`."""

    SPACE = 1  # separates tokens
    SINGLE = 2  # is a token
    LEADER = 3  # is a token together with the next character
    JOINER = 4  # continues a run between two letters, and is otherwise a token
    RUN = 5  # forms a token with its neighbours of this class and the next
    LETTER = 6


class Scanned(Tokenizer):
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

    def split_records(self, texts: Sequence[str], locate: bool = False) -> RecordTokens:
        """All in one scan."""
        joined = as_lines(texts)
        clean = self.clean(joined)
        if clean != joined and not locate:  # this is quicker than to trace every token back
            texts = list(map(self.clean, texts))
            clean = joined = as_lines(texts)
        ids, starts = self.split(clean)
        starts, breaks = self.raw_places(joined, clean, starts), line_ends(texts)
        ends = starts.searchsorted(breaks)
        if self.classify("\n") != CharClass.SPACE:  # the line ends that were added are no tokens
            extra = ends[starts.take(ends, mode="clip") == breaks]
            ids, ends = np.delete(ids, extra), ends - extra.searchsorted(ends)
            starts = np.delete(starts, extra) if locate else starts
        return RecordTokens(ids, ends, starts if locate else None)

    def _scan(self, text: str, rule: str, classify: Callable[[str], int]) -> tuple[Ids, Places]:
        ids, starts = np.empty(len(text), np.uint32), np.empty(len(text), np.int64)
        count = self._table.scan(text, _class_cache(rule), classify, ids, starts)
        return ids[:count].copy(), starts[:count]

    def text(self, id: int) -> str:
        return self._table.spelling(id)

    def written(self, id: int) -> bytes:
        return self._gap + self._table.spelling(id).encode("utf-8", "surrogatepass")

    def all_written(self, ids: Ids) -> list[bytes]:
        return self._table.encoded(ids, self._gap)

    def copy(self) -> Self:
        return type(self)(self._table.copy()).with_lowercase(self.lowercase)

    def arrays(self) -> dict[str, bytes]:
        """With the traits of ASCII, a stored model scores without loading a tokenizer."""
        return {"traits": bytes(trait for code in range(128) for trait in self.traits(chr(code)))}

    def traits(self, char: str) -> tuple[int, bool]:
        composes = unicodedata.category(char)[0] == "M" or ord(char) in _JAMO
        return self.classify(char), composes or self.clean(char) != char

    def join(self, words: Sequence[str]) -> str:
        return self._gap.decode().join(words)


@cache
def _class_cache(rule: str) -> bytearray:
    return bytearray(CODE_POINTS)


def _separate(char: str) -> CharClass:
    return CharClass.SPACE if char == SEPARATOR else CharClass.RUN


def is_space(char: str) -> bool:
    return char.isspace() or char == "\u200b"  # the zero-width space parts words too


def is_blank(text: str) -> bool:
    """Whether it has nothing but white space and characters that cannot be seen."""
    return not text.strip() if text.isascii() else _BLANK.fullmatch(text) is not None


class WordTokenizer(Scanned):
    """Its tokens are words, so a user's own list of words can be numbered with them."""

    alphabet, normalizes, ignored = 1_000_000, True, _INVISIBLE

    def spell(self, ids: Ids) -> list[str]:
        return list(map(self._table.spelling, ids.tolist()))

    def split_list(self, tokens: str) -> tuple[Ids, Places]:
        return self._scan(tokens, SEPARATOR, _separate)


class Words(WordTokenizer):
    name = "words"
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
        return CharClass.SPACE if is_space(char) else CharClass.SINGLE


class Whitespace(WordTokenizer):
    name = "whitespace"

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if is_space(char) else CharClass.RUN


class Given(Whitespace):
    """The default for a list of tokens, which is taken as it is."""

    name = "given"


class KenlmWords(Scanned):
    """As KenLM splits: at ASCII spaces alone, and with no other change to the text."""

    name, alphabet, ignored = "kenlm", 1_000_000, ""
    reads_unk = True  # as in the Penn Treebank and WikiText

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if char in " \t\n\r\f\v" else CharClass.RUN


class ArpaWords(KenlmWords):
    """In version 1 of the stored models, those from ARPA files skip byte order marks."""

    name, ignored = "arpa", Tokenizer.ignored


class Chars(Scanned):
    name, alphabet, normalizes, _gap = "chars", CODE_POINTS, True, b""
    cuts = (BEFORE_SPACE, BEFORE_CHARACTER)  # a sigma's lower case depends on its neighbours

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SINGLE
