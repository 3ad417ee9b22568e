"""Reads the texts of a run as ids: the training text first, and then each of the others."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from lsazip.errors import InputError, LsazipError
from lsazip.models.settings import MAX_ALPHABET, in_range
from lsazip.scoring.options import Options
from lsazip.scoring.terms import Terms, Training
from lsazip.text.batches import Batch, TokenReader, join_ids
from lsazip.text.folders import Text
from lsazip.text.reading import NoTextError
from lsazip.text.tokens import default_tokenizer, new_vocabulary
from lsazip.text.vocabulary import Vocabulary


class AlphabetError(InputError):
    """The alphabet is too small for the run, whichever text shows it first."""


class Document(NamedTuple):
    """A text as it is read. `batches` has at least one token, and ends at the longest prefix."""

    reader: TokenReader
    batches: Iterator[Batch]


class Documents:
    """Call `read_terms`, and then `open` each text that iterating gives."""

    def __init__(self, texts: Sequence[Text], options: Options) -> None:
        recipes = set(map(default_tokenizer, texts))
        tokenizer = options.tokens or (recipes.pop() if len(recipes) == 1 else "words")
        self._vocabulary = new_vocabulary(tokenizer)
        alphabet = self._vocabulary.alphabet if options.alphabet is None else options.alphabet
        if alphabet is None:
            raise ValueError(f"--tokens {tokenizer} needs --alphabet, the number of possible ids")
        self.alphabet = in_range("--alphabet", alphabet, 1, MAX_ALPHABET)
        self._unread, self._options = iter(texts), options
        self._limit = max(options.lengths, default=None)

    def __iter__(self) -> Iterator[Text]:
        return self._unread

    def read_terms(self) -> Terms:
        """Reads the training text, whose tokens then have the same ids in every other."""
        options, vocabulary, training = self._options, self._vocabulary, None
        if options.train is not None:
            reader = self._reader(options.train, vocabulary)
            ids = join_ids([batch.ids for batch in self._checked(reader, None)])
            training = Training(reader.name, ids, np.unique(ids), options.frozen)
        return Terms(
            vocabulary.name,
            options.lowercase,
            self.alphabet,
            vocabulary.unknown,
            options.lengths,
            options.coded,
            training,
        )

    def open(self, text: Text, locate: bool = False) -> Document:
        """Each text numbers its new tokens on its own. With `locate`, batches hold their text."""
        reader = self._reader(text, self._vocabulary.copy(), locate)
        return Document(reader, self._checked(reader, self._limit))

    def _reader(self, text: Text, vocabulary: Vocabulary, locate: bool = False) -> TokenReader:
        lowercase, encoding = self._options.lowercase, self._options.encoding
        return TokenReader(text, vocabulary, lowercase=lowercase, encoding=encoding, locate=locate)

    def _checked(self, reader: TokenReader, limit: int | None) -> Iterator[Batch]:
        batches, length = _first_tokens(reader, limit), 0
        for batch in batches:
            if batch.ids.max(initial=0) >= self.alphabet:
                needed = self._needed_alphabet(chain([batch], batches))
                raise AlphabetError(
                    f"{reader.name}: the tokens need an alphabet of at least {needed:,}, "
                    f"not {self.alphabet:,}: raise --alphabet, as in --alphabet {needed}"
                )
            length += len(batch.ids)
            yield batch
        if not length:
            raise NoTextError(f"{reader.name}: is empty: it has no tokens")
        if limit is not None and length < limit:
            message = f"has only {length:,} tokens, so longer prefixes are the whole text"
            warnings.warn(f"{reader.name} {message}", stacklevel=2)

    def _needed_alphabet(self, rest: Iterable[Batch]) -> int:
        """Reads all that is left of the run, as less would give advice that fails again."""
        readers = (self._reader(text, self._vocabulary.copy()) for text in self._unread)
        largest = 0
        for batches in chain([rest], (_first_tokens(each, self._limit) for each in readers)):
            with suppress(LsazipError, OSError):
                for batch in batches:
                    largest = max(largest, int(batch.ids.max(initial=0)))
        return largest + 1


def _first_tokens(batches: Iterable[Batch], limit: int | None) -> Iterator[Batch]:
    for batch in batches:
        if limit is not None:
            if len(batch.ids) > limit:
                yield batch.head(limit)
                return
            limit -= len(batch.ids)
        yield batch
