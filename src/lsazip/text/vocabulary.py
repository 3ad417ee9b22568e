"""What every tokenizer offers: it turns a piece of text into ids, and knows where to cut one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ids: TypeAlias = NDArray[np.uint32]
Places: TypeAlias = NDArray[np.int64]

NO_IDS: Ids = np.empty(0, np.uint32)
ID_LIMIT = 2**32
END = ID_LIMIT - 1  # the id with which a reader ends each record
BEFORE_SPACE = r"(?<!\r)\n|[^\S\n]"
BEFORE_CHARACTER = r"[^\p{M}\n\ufeff\u1160-\u11ff]|(?<!\r)\n"  # NFC joins marks and Hangul vowels


class Vocabulary:
    """A tokenizer, with the tokens that it has numbered so far."""

    name: str
    alphabet: int | None = None  # the default for models
    unknown: int | None = None  # the id of any text that has no token of its own
    is_open = False  # whether an id means nothing until its token is spelled
    normalizes: ClassVar[bool] = False  # whether it reads text in NFC
    ignored: ClassVar[str] = r"\ufeff"  # as in a character class; `cat` leaves byte order marks
    cuts: ClassVar[tuple[str, ...]] = (BEFORE_SPACE,)  # where a piece may start, best first

    def can_cut(self, before: str, after: str) -> bool:
        """Whether one of `cuts`, with this text around it, leaves the ids as they are."""
        return True

    def following(self, piece: str) -> Self:
        """The vocabulary that splits the piece after this one."""
        return self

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

    def written(self, id: int) -> bytes:
        """The token as a text would hold it, after a space if it usually follows one."""
        raise NotImplementedError

    def copy(self) -> Self:
        """A vocabulary that goes on numbering without changing this one."""
        return self


class Bytes(Vocabulary):
    name, alphabet = "bytes", 256

    def text(self, id: int) -> str:
        return chr(id) if id < 0x80 else f"\\x{id:02x}"

    def written(self, id: int) -> bytes:
        return bytes([id])


class Ended(Vocabulary):
    """Spells the tokens of records: those of `words`, and the id `end`."""

    def __init__(self, words: Vocabulary, end: int) -> None:
        self.name, self.unknown, self.is_open = words.name, words.unknown, words.is_open
        self._words, self._end = words, end

    def text(self, id: int) -> str:
        return "</s>" if id == self._end else self._words.text(id)

    def written(self, id: int) -> bytes:
        return b"\n" if id == self._end else self._words.written(id)
