"""Reads the texts of a run under one tokenizer: the training texts first, and then the others."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lsazip.errors import InputError, LsazipError
from lsazip.predictors.settings import MAX_ALPHABET, in_range
from lsazip.scoring.options import Options
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch, TokenReader
from lsazip.text.folders import Text
from lsazip.text.reading import NoTextError
from lsazip.tokenizers.table import new_tokenizer
from lsazip.tokenizers.tokenizer import END, Ended, Tokenizer

if TYPE_CHECKING:
    from lsazip.text.records import RecordOptions


class AlphabetError(InputError):
    """The alphabet is too small for the run, whichever text shows it first."""


class Document(NamedTuple):
    """A text as it is read. `batches` has at least one token, and ends at the longest prefix."""

    reader: TokenReader
    vocabulary: Tokenizer  # which can also spell the end of a record
    batches: Iterator[Batch]


class Documents:
    """`untrained` and `unread` give the texts that the caller has yet to open."""

    def __init__(
        self,
        tokenizer: str,
        options: Options,
        records: RecordOptions | None,
        untrained: Iterator[Text],
        unread: Iterator[Text],
    ) -> None:
        vocabulary = self.vocabulary = new_tokenizer(tokenizer)
        alphabet = vocabulary.alphabet if options.alphabet is None else options.alphabet
        if options.by_byte and vocabulary.reads == "ids":
            raise ValueError("bits per byte need a text, and --tokens ids stands for none")
        if alphabet is None:
            raise ValueError(f"--tokens {tokenizer} needs --alphabet, the number of possible ids")
        self.n_ids = in_range("--alphabet", alphabet, 1, MAX_ALPHABET - bool(records))
        is_spared = len(options.tokenizers) > 1 and vocabulary.reads == "bytes"
        self.terms = Terms(
            vocabulary.name,
            options.lowercase and not is_spared,
            self.n_ids + bool(records),
            self.n_ids if records else None,
            vocabulary.unknown,
            options.lengths,
            options.coded,
            None,
        )
        self.limit = max(options.lengths, default=None)
        self._encoding, self._records = options.encoding, records
        self._untrained, self._unread = untrained, unread

    def open_training(self, text: Text, locate: bool) -> Document:
        """Its tokens then have the same ids in every other text."""
        reader = self._training_reader(text, locate)
        return self._document(reader, self._checked(reader, None, 0))

    def open(self, text: Text, locate: bool = False, spare: int = 0) -> Document:
        """Each text numbers its new tokens on its own. With `locate`, batches hold their text.

        They go on for `spare` tokens after the longest prefix.
        """
        reader = self._reader(text, self.vocabulary.copy(), self._records, locate)
        return self._document(reader, self._checked(reader, self.limit, spare))

    def _document(self, reader: TokenReader, batches: Iterator[Batch]) -> Document:
        words = reader.tokenizer
        return Document(reader, Ended(words, self.n_ids) if self._records else words, batches)

    def _training_reader(self, text: Text, locate: bool = False) -> TokenReader:
        records = self._records
        if records and not isinstance(text, np.ndarray):
            records = records.for_training(text)
        return self._reader(text, self.vocabulary, records, locate)

    def _reader(
        self, text: Text, vocabulary: Tokenizer, records: RecordOptions | None, locate: bool = False
    ) -> TokenReader:
        lowercase, encoding = self.terms.lowercase, self._encoding
        return TokenReader(
            text,
            vocabulary.with_lowercase(lowercase),
            encoding=encoding,
            locate=locate,
            records=records,
        )

    def _checked(self, reader: TokenReader, limit: int | None, spare: int) -> Iterator[Batch]:
        batches, length = first_tokens(reader, limit and limit + spare), 0
        for batch in batches:
            if self._largest(batch) >= self.n_ids:
                needed = self._needed_alphabet(chain([batch], batches))
                raise AlphabetError(
                    f"{reader.name}: the tokens need an alphabet of at least {needed:,}, "
                    f"not {self.n_ids:,}: raise --alphabet, as in --alphabet {needed}"
                )
            length += len(batch.ids)
            yield batch._replace(ids=batch.ids.clip(0, self.n_ids)) if self._records else batch
        if not length:
            raise NoTextError(f"{reader.name}: is empty: it has no tokens")
        if limit is not None and length < limit:
            message = f"has only {length:,} tokens, so longer prefixes are the whole text"
            warnings.warn(f"{reader.name} {message}", stacklevel=2)

    def _largest(self, batch: Batch) -> int:
        return int(batch.ids.max(initial=0, where=batch.ids != END if self._records else True))

    def _needed_alphabet(self, rest: Iterable[Batch]) -> int:
        """Reads all that is left of the run, as less would give advice that fails again."""
        others = (
            first_tokens(self._reader(text, self.vocabulary.copy(), self._records), self.limit)
            for text in self._unread
        )
        largest = 0
        for batches in chain([rest], map(self._training_reader, self._untrained), others):
            with suppress(LsazipError, OSError):
                for batch in batches:
                    largest = max(largest, self._largest(batch))
        return largest + 1


def first_tokens(batches: Iterable[Batch], limit: int | None) -> Iterator[Batch]:
    for batch in batches:
        if limit is not None:
            if len(batch.ids) > limit:
                yield batch.head(limit)
                return
            limit -= len(batch.ids)
        yield batch
