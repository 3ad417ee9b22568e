"""Reads the texts of a run under each of its tokenizers: first those to learn from."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple, cast

import numpy as np

from lsazip.errors import InputError, LsazipError
from lsazip.predictors.settings import MAX_ALPHABET, in_range
from lsazip.scoring.options import StudyOptions
from lsazip.text.batches import Batch, TokenReader, hold_records, text_name
from lsazip.text.folders import Text
from lsazip.text.in_memory import HeldRecords, TokenList
from lsazip.text.original import Original
from lsazip.text.reading import Held, NoTextError, open_bytes
from lsazip.text.records import RecordOptions
from lsazip.tokenizers.arrays import Ids, Places, join_ids
from lsazip.tokenizers.tokenizer import END, Tokenizer


class AlphabetError(InputError):
    """The alphabet is too small for the run, whichever text shows it first."""


class Document(NamedTuple):
    """A text under one tokenizer. `batches` has a token, and ends at the longest prefix."""

    reader: TokenReader
    batches: Iterable[Batch]
    # For figures per byte: the text's own bytes, and where each token starts and the last ends.
    original: Original | None = None
    offsets: Places | None = None

    def ids(self) -> Ids:
        return join_ids([batch.ids for batch in self.batches])


class Documents:
    """`untrained` and `unread` give the texts that the caller has yet to open."""

    def __init__(
        self,
        texts: list[Text],
        tokenizers: list[Tokenizer],
        options: StudyOptions,
        records: RecordOptions | None,
        needs_alphabet: bool,
    ) -> None:
        self.untrained, self.unread = iter(options.trainings), iter(texts)
        self.tokenizers, self._options, self._records = tokenizers, options, records
        self._limit = max(options.lengths, default=None)
        self.sizes = [self._size(each) if needs_alphabet else MAX_ALPHABET for each in tokenizers]
        if options.by_byte and any(tokenizer.reads == "ids" for tokenizer in tokenizers):
            raise ValueError("bits per byte need a text, and --tokens ids stands for none")

    def _size(self, tokenizer: Tokenizer) -> int:
        """How many ids the texts may use."""
        size = tokenizer.alphabet if self._options.alphabet is None else self._options.alphabet
        if size is None:
            raise ValueError(
                f"--tokens {tokenizer.name} needs --alphabet, the number of possible ids"
            )
        return in_range("--alphabet", cast(int, size), 1, MAX_ALPHABET - bool(self._records))

    def hold(self, text: Text, is_training: bool = False) -> Held:
        """The text in memory, so that it is read once, as standard input demands."""
        if isinstance(text, np.ndarray):
            raise ValueError("baselines and bits per byte need a text, not an array of ids")
        records = self._format(text, is_training)
        if records and not isinstance(text, HeldRecords | TokenList):
            return hold_records(text, records)
        if isinstance(text, Held):
            return text
        with open_bytes(text) as stream:
            return Held(text_name(text), stream.read())

    def open(self, text: Text, locate: bool = False, is_training: bool = False) -> list[Document]:
        """One for each tokenizer. With `locate`, batches hold their text and their offsets.

        A text is read as its batches are used, unless figures per byte need all of it.
        """
        limit = None if is_training else self._limit
        if not self._options.by_byte:
            reader = self._reader(text, 0, is_training, locate)
            return [Document(reader, self._checked(reader, 0, limit, limit))]
        held = self.hold(text, is_training)
        original, documents = Original(held, self._options.encoding), []
        for index in range(len(self.tokenizers)):
            reader = self._reader(held, index, is_training, locate=True)
            # One more token tells where the longest prefix ends.
            found = self._checked(reader, index, limit, limit and limit + 1)
            batches = [each if locate else Batch(each.ids, each.offsets) for each in found]
            offsets = np.concatenate([*(each.offsets for each in batches), [original.size]])
            batches = list(_first_tokens(batches, limit))
            documents.append(Document(reader, batches, original, offsets[: limit and limit + 1]))
        return documents

    def _format(self, text: Text, is_training: bool) -> RecordOptions | None:
        if self._records and is_training and not isinstance(text, np.ndarray):
            return self._records.for_training(text)
        return self._records

    def _reader(
        self, text: Text, index: int, is_training: bool, locate: bool = False
    ) -> TokenReader:
        """A training text's tokens keep their ids in all others, which each number their own."""
        tokenizer = self.tokenizers[index] if is_training else self.tokenizers[index].copy()
        records, encoding = self._format(text, is_training), self._options.encoding
        return TokenReader(text, tokenizer, encoding=encoding, locate=locate, records=records)

    def _checked(
        self, reader: TokenReader, index: int, wanted: int | None, most: int | None
    ) -> Iterator[Batch]:
        batches, length, size = _first_tokens(reader, most), 0, self.sizes[index]
        for batch in batches:
            if self._largest(batch) >= size:
                needed = self._needed_alphabet(index, chain([batch], batches))
                raise AlphabetError(
                    f"{reader.name}: the tokens need an alphabet of at least {needed:,}, "
                    f"not {size:,}: raise --alphabet, as in --alphabet {needed}"
                )
            length += len(batch.ids)
            yield batch
        if not length:
            raise NoTextError(f"{reader.name}: is empty: it has no tokens")
        if wanted is not None and length < wanted:
            message = f"has only {length:,} tokens, so longer prefixes are the whole text"
            warnings.warn(f"{reader.name} {message}", stacklevel=2)

    def _largest(self, batch: Batch) -> int:
        return int(batch.ids.max(initial=0, where=batch.ids != END if self._records else True))

    def _needed_alphabet(self, index: int, rest: Iterable[Batch]) -> int:
        """Reads all that is left of the run, as less would give advice that fails again."""
        trainings = (self._reader(text, index, True) for text in self.untrained)
        others = (_first_tokens(self._reader(x, index, False), self._limit) for x in self.unread)
        largest = 0
        for batches in chain([rest], trainings, others):
            with suppress(LsazipError, OSError):
                for batch in batches:
                    largest = max(largest, self._largest(batch))
        return largest + 1


def _first_tokens(batches: Iterable[Batch], limit: int | None) -> Iterator[Batch]:
    for batch in batches:
        if limit is not None:
            if len(batch.ids) > limit:
                yield batch.head(limit)
                return
            limit -= len(batch.ids)
        yield batch
