"""What every tokenizer offers. A new one needs a `name`, `split`, `text` and `written`."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from lsazip.tokenizers.arrays import Ids, Places, join_ids, lengths, line_ends, utf8_places
from lsazip.tokenizers.cleaning import cleaned, raw_places

ID_LIMIT = 2**32
END = ID_LIMIT - 1  # the id that closes each record
BEFORE_SPACE = r"(?<!\r)\n|[^\S\n]"
BEFORE_CHARACTER = r"[^\p{M}\n\ufeff\u1160-\u11ff]|(?<!\r)\n"  # NFC joins marks and Hangul vowels


class RecordTokens(NamedTuple):
    ids: Ids
    ends: Places  # of each record, in `ids`
    starts: Places | None = None  # of each token, in the records with a line end after each


class Tokenizer:
    """Splits text into tokens, and remembers those that it has numbered so far."""

    name: str
    alphabet: int | None = None  # the default for models
    unknown: int | None = None  # the id of any text that has no token of its own
    reads_unk = False  # whether "<unk>" in a text is a stored model's unknown word
    lowercase = False
    is_open = False  # whether it numbers tokens as they come, so that an id says nothing of them
    has_homographs = False  # whether `text` may be the same for two ids
    reads: ClassVar[Literal["text", "bytes", "ids"]] = "text"  # what it takes a file to hold
    records: ClassVar[str | None] = None  # the kind of record that its files have, if only one
    normalizes: ClassVar[bool] = False  # whether it reads text in NFC
    ignored: ClassVar[str] = r"\ufeff"  # as in a character class; `cat` leaves byte order marks
    cuts: ClassVar[tuple[str, ...]] = (BEFORE_SPACE,)  # where a piece may start, best first

    def split(self, text: str) -> tuple[Ids, Places]:
        """The id of each token of a `clean` text, and the index at which it starts."""
        raise NotImplementedError

    def text(self, id: int) -> str:
        """The token as people should see it."""
        raise NotImplementedError

    def written(self, id: int) -> bytes:
        """The token as a text would hold it, after a space if it usually follows one."""
        raise NotImplementedError

    def all_written(self, ids: Ids) -> list[bytes]:
        return list(map(self.written, ids.tolist()))

    def ids(self, text: str) -> Ids:
        return self.split(text)[0]

    def split_list(self, tokens: str) -> tuple[Ids, Places]:
        """As `split`, for tokens that the user has already parted with NUL characters."""
        raise ValueError(f"a list of tokens cannot be split again as {self.name}")

    def copy(self) -> Self:
        """A tokenizer that goes on numbering without changing this one."""
        return self

    def with_lowercase(self, lowercase: bool) -> Self:
        """One that shares this one's numbering."""
        if lowercase == self.lowercase:
            return self
        if self.reads != "text":
            raise ValueError(f"--lowercase does not apply to --tokens {self.name}")
        twin = copy.copy(self)
        twin.lowercase = lowercase
        return twin

    def clean(self, text: str) -> str:
        """The form in which a text is split: without what differs between two copies of it."""
        return cleaned(text, self.lowercase, self.normalizes, self.ignored)

    def raw_places(self, text: str, clean: str, places: Places) -> Places:
        """Where the characters at `places` of the `clean` form come from in `text`."""
        return places if clean == text else raw_places(text, clean, places, self.clean)

    def byte_places(self, text: str, starts: Places) -> Places:
        """The byte of UTF-8 at which each token starts, given all their characters."""
        return utf8_places(text, starts)

    # A long text is read in pieces.

    def can_cut(self, before: str, after: str) -> bool:
        """Whether one of `cuts`, with this text around it, leaves the ids as they are."""
        return True

    def following(self, piece: str) -> Self:
        """The tokenizer that splits the piece after this one."""
        return self

    def select(self, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each piece of a text, and the same with spaces in place of what is left out."""
        return ((piece, piece) for piece in pieces)

    # Records are read many at a time.

    def split_records(self, texts: Sequence[str], locate: bool = False) -> RecordTokens:
        """The tokens of all `texts`, none of which joins two. `locate` asks for their starts."""
        if not locate:
            parts = [self.ids(self.clean(text)) for text in texts]
            return RecordTokens(join_ids(parts), lengths(parts).cumsum())
        parts, starts, origin = [], [np.empty(0, np.int64)], 0
        for text in texts:
            clean = self.clean(text)
            ids, own = self.split(clean)
            parts.append(ids)
            starts.append(origin + self.raw_places(text, clean, own))
            origin += len(text) + 1
        return RecordTokens(join_ids(parts), lengths(parts).cumsum(), np.concatenate(starts))

    def ended_ids(self, texts: Sequence[str]) -> Ids:
        """Their ids, with `END` after each record."""
        ids, ends, _ = self.split_records(texts)
        return np.insert(ids, ends, END)

    def locate(self, texts: Sequence[str], ended: bool = True) -> tuple[Ids, Places]:
        """The ids and starts of `split_records`. If `ended`, `END` stands at each line end."""
        ids, ends, starts = self.split_records(texts, locate=True)
        assert starts is not None
        if not ended:
            return ids, starts
        return np.insert(ids, ends, END), np.insert(starts, ends, line_ends(texts))

    # A stored model knows its words by their spellings, and not by these ids.

    def for_model(self) -> Tokenizer:
        """The variant that a stored model uses, in which each different text is its own word."""
        return self

    def arrays(self) -> dict[str, bytes]:
        """What a stored model keeps of it beside its name."""
        return {}

    def traits(self, char: str) -> tuple[int, bool]:
        """A character's class, and whether cleaning may change it, if `arrays` has "traits"."""
        raise NotImplementedError

    def scannable(self, text: str) -> str:
        """The text in which those classes find the words, each as `word` spells it."""
        return self.clean(text)

    def word(self, id: int) -> str:
        """Unlike `text`, it must differ for any two ids."""
        return self.text(id)

    def spell(self, ids: Ids) -> list[str]:
        return list(map(self.word, ids.tolist()))

    def words(self, text: str) -> list[str]:
        twin = self.copy()
        return twin.spell(twin.split_records([text]).ids)

    def is_word(self, word: str) -> bool:
        """Whether it stands for one token without being that token's text, as "\\xe9" does."""
        return False

    def join(self, words: Sequence[str]) -> str:
        return " ".join(words)


class Ended(Tokenizer):
    """Spells the tokens of records: those of `inner`, and `END`."""

    def __init__(self, inner: Tokenizer) -> None:
        self.name = inner.name
        self._inner = inner

    def text(self, id: int) -> str:
        return "</s>" if id == END else self._inner.text(id)
