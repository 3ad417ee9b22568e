"""A whole text as ids or as counts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lsazip._core.tokenize.id_counter import IdCounter
from lsazip.shown import Shown
from lsazip.text.batches import TokenReader
from lsazip.text.in_memory import HeldRecords, InMemory, the_text
from lsazip.text.reading import Source, plain_suffix
from lsazip.text.records import RecordOptions
from lsazip.tokenizers.arrays import Ids, join_ids
from lsazip.tokenizers.table import new_tokenizer
from lsazip.tokenizers.tokenizer import END, Tokenizer


def default_tokenizer(source: Source | NDArray[np.integer]) -> str:
    """A corpus's own recipe, `ids` for an array or a .npy file, and otherwise `words`."""
    if isinstance(source, np.ndarray) or plain_suffix(source) == ".npy":
        return "ids"
    return getattr(source, "tokenizer", "words")


@dataclass(frozen=True, eq=False)
class _Read:
    vocabulary: Tokenizer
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
    vocabulary: Tokenizer | None = None,
) -> Tokens:
    """Read a path, a corpus, a binary stream or a `text` in memory as token ids.

    `tokens` names the tokenizer, by default "words". To number a second text
    like a first, pass the first one's `vocabulary` instead, which then grows.
    """
    source = the_text("tokenize", source, text)
    if vocabulary is None:
        vocabulary = new_tokenizer(tokens or default_tokenizer(source))
    reader = TokenReader(source, vocabulary.with_lowercase(lowercase), encoding=encoding)
    ids = join_ids(list(_ids(reader, source)))
    return Tokens(reader.tokenizer, reader.encoding, ids)


def count_tokens(
    source: Source,
    tokens: str | None = None,
    *,
    lowercase: bool = False,
    encoding: str | None = None,
    records: RecordOptions | None = None,
) -> TokenCounts:
    """As `tokenize`, but keep only counts, so that the text need not fit in memory."""
    tokenizer = new_tokenizer(tokens or default_tokenizer(source), lowercase)
    reader, tally = TokenReader(source, tokenizer, encoding=encoding, records=records), IdCounter()
    for part in _ids(reader, source, records):
        tally.add(part)
    ids, counts = tally.totals()
    order = np.argsort(ids)
    return TokenCounts(reader.tokenizer, reader.encoding, ids[order], counts[order])


def _ids(
    reader: TokenReader, source: Source, records: RecordOptions | None = None
) -> Iterator[Ids]:
    """Without the ends of records, which only a predictor needs."""
    has_ends = records or isinstance(source, HeldRecords)
    return (batch.ids[batch.ids != END] if has_ends else batch.ids for batch in reader)
