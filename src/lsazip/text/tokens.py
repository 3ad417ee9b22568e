"""Tokenizers by name, and a whole text as ids or as counts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lsazip._core.tokenize.id_counter import IdCounter
from lsazip.shown import Shown
from lsazip.text.batches import TokenReader, join_ids
from lsazip.text.decimal_ids import DecimalIds
from lsazip.text.in_memory import HeldRecords, InMemory, the_text
from lsazip.text.reading import Source, plain_suffix
from lsazip.text.scanned import Chars, Fasta, Given, Kjv, Whitespace, Words
from lsazip.text.vocabulary import END, Bytes, Ids, Vocabulary

_BY_NAME: dict[str, type[Vocabulary]] = {
    kind.name: kind for kind in (Words, Bytes, Chars, Whitespace, Fasta, Kjv, DecimalIds)
}


def new_vocabulary(tokenizer: str) -> Vocabulary:
    """An empty vocabulary for a name that --tokens takes."""
    if tokenizer.lower() in _BY_NAME:
        return _BY_NAME[tokenizer.lower()]()
    if tokenizer == Given.name:
        return Given()
    if tokenizer.lower().startswith("hf:") and tokenizer[3:]:
        from lsazip.text.pretrained import Pretrained

        return Pretrained(tokenizer[3:])
    names = ", ".join(_BY_NAME)
    raise ValueError(f"--tokens must be one of {names} or hf:NAME_OR_PATH, not {tokenizer!r}")


def default_tokenizer(source: Source | NDArray[np.integer]) -> str:
    """A corpus's own recipe, `ids` for an array or a .npy file, and otherwise `words`."""
    if isinstance(source, np.ndarray) or plain_suffix(source) == ".npy":
        return "ids"
    return getattr(source, "tokenizer", "words")


@dataclass(frozen=True, eq=False)
class _Read:
    vocabulary: Vocabulary
    encoding: str | None

    @property
    def alphabet(self) -> int | None:
        """The tokenizer's own size. `ids` has none."""
        return self.vocabulary.alphabet


@dataclass(frozen=True, eq=False)
class Tokens(_Read, Shown):
    """A text as `ids`. `vocabulary.text(id)` spells one."""

    ids: Ids

    def __len__(self) -> int:
        return len(self.ids)

    def texts(self) -> list[str]:
        """The spelling of every token, in order."""
        ids = self.ids.tolist()
        spellings = {id: self.vocabulary.text(id) for id in set(ids)}
        return [spellings[id] for id in ids]


@dataclass(frozen=True, eq=False)
class TokenCounts(_Read):
    """The different `ids` of a text, ascending, and the `counts` of each."""

    ids: Ids
    counts: NDArray[np.int64]


def tokenize(
    source: Source | None = None,
    tokens: str | None = None,
    *,
    text: InMemory | None = None,
    lowercase: bool = False,
    encoding: str | None = None,
    vocabulary: Vocabulary | None = None,
) -> Tokens:
    """Read a path, a corpus, a binary stream or a `text` in memory as token ids.

    `tokens` names the tokenizer, by default "words". To number a second text
    like a first, pass the first one's `vocabulary` instead, which then grows.
    """
    source = the_text("tokenize", source, text)
    reader = _reader(source, tokens, lowercase, encoding, vocabulary)
    ids = join_ids(list(_ids(reader, source)))
    return Tokens(reader.vocabulary, reader.encoding, ids)


def count_tokens(
    source: Source,
    tokens: str | None = None,
    *,
    lowercase: bool = False,
    encoding: str | None = None,
    vocabulary: Vocabulary | None = None,
) -> TokenCounts:
    """As `tokenize`, but keep only counts, so that the text need not fit in memory."""
    reader, tally = _reader(source, tokens, lowercase, encoding, vocabulary), IdCounter()
    for part in _ids(reader, source):
        tally.add(part)
    ids, counts = tally.totals()
    order = np.argsort(ids)
    return TokenCounts(reader.vocabulary, reader.encoding, ids[order], counts[order])


def _ids(reader: TokenReader, source: Source) -> Iterator[Ids]:
    """Without the ends of records, which only a predictor needs."""
    has_ends = isinstance(source, HeldRecords)
    return (batch.ids[batch.ids != END] if has_ends else batch.ids for batch in reader)


def _reader(
    source: Source,
    tokens: str | None,
    lowercase: bool,
    encoding: str | None,
    vocabulary: Vocabulary | None,
) -> TokenReader:
    if vocabulary is None:
        vocabulary = new_vocabulary(tokens or default_tokenizer(source))
    return TokenReader(source, vocabulary, lowercase=lowercase, encoding=encoding)
