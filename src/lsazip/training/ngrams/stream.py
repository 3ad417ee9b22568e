"""Reads the training records once, into a vocabulary and a stream of ids."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD
from lsazip._core.ngrams.counter import HELD_OUT
from lsazip.errors import InputError, LimitError
from lsazip.ngrams.checks import first_refused, refusal, warn_of_markers
from lsazip.tokenizers.arrays import Ids
from lsazip.tokenizers.tokenizer import Tokenizer
from lsazip.training.ngrams.words import Words
from lsazip.training.ngrams.workspace import BLOCK, START_BYTES, Workspace

WORD_BYTES = 200  # the memory that each different word takes, at the peak
_PARTS, _HELD_OUT_PARTS = 20, (4, 9, 14, 19)  # of the stream, for learning the pooling


class Records(NamedTuple):
    file: str  # empty for strings
    numbers: Sequence[int]  # in the file, from 1
    texts: list[str]


class Stream:
    """A boundary, and then the words of each record and a boundary."""

    def __init__(
        self,
        batches: Iterable[Records],
        tokenizer: Tokenizer,
        min_count: int,
        workspace: Workspace,
        advance: Callable[[int], object],
    ) -> None:
        # The spool holds the tokenizer's numbers plus one: ids depend on the counts.
        self._numbers = workspace.spool("I")
        self._numbers.append(np.zeros(1, np.uint32))
        tokenizer = tokenizer.copy()
        counts = np.zeros(1, np.int64)
        self.n_records = 0
        for file, places, texts in batches:
            warn_of_markers(texts)
            try:
                numbers, ends, _ = tokenizer.split_records(texts)
            except InputError as error:
                place, fault = first_refused(texts, tokenizer.words) or (0, error)
                raise refusal(file, places[place], fault) from None
            numbers = np.insert(numbers + 1, ends, 0)
            self._numbers.append(numbers)
            counts = _tallied(counts, numbers, workspace.memlimit)
            self.n_records += len(texts)
            advance(sum(map(len, texts)) + len(texts))
        if not counts[1:].any():
            raise InputError("there are no tokens to train on")
        n_types = int(np.count_nonzero(counts[1:]))
        kept = np.flatnonzero(counts[1:] >= min_count)
        common = kept[np.argsort(-counts[1:][kept], kind="stable")].astype(np.uint32)
        self.n_folded = n_types - len(common)  # the words that became the unknown word
        self.words = Words(len(common), lambda ranks: tokenizer.spell(common[ranks]))
        self._ids = np.full(len(counts), UNKNOWN_WORD, np.uint32)
        self._ids[0], self._ids[common + 1] = BOUNDARY, self.words.ids
        size = len(self) // _PARTS
        self.held_out = [range(part * size, (part + 1) * size) for part in _HELD_OUT_PARTS]

    def __len__(self) -> int:
        """The tokens that are predicted, which are all but the first boundary."""
        return len(self._numbers) - 1

    def read(self, start: int, count: int) -> Ids:
        ids: Ids = self._ids[self._numbers.read(start, count)]
        return ids

    def windows(self, start: int, count: int, length: int) -> Ids:
        """The ids under `count` windows of `length`, after the id that comes before the first.

        The stream is a ring: its first boundary stands for its last.
        """
        ids = np.full(1 + count + length, BOUNDARY, np.uint32)
        ids[0] = self.read((start - 1) % len(self), 1)[0]
        for done in range(0, count + length, BLOCK):
            piece = self.read(start + done, min(BLOCK, count + length - done))
            ids[1 + done : 1 + done + len(piece)] = piece
        for part in self.held_out:
            ids[max(part.start - start, 0) : max(part.stop - start, 0)] |= HELD_OUT
        return ids


def _tallied(counts: NDArray[np.int64], numbers: Ids, memlimit: int) -> NDArray[np.int64]:
    if (needed := int(numbers.max()) + 1) > len(counts):
        if needed * WORD_BYTES > memlimit - START_BYTES:
            raise LimitError(
                f"the vocabulary has passed {needed:,} words, which is more than fit in "
                f"{memlimit >> 20:,} MiB of memory: raise --memlimit"
            )
        counts = np.pad(counts, (0, needed + needed // 4 - len(counts)))
    np.add.at(counts, numbers, 1)
    return counts
