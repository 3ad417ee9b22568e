"""Reads the training records once, into a vocabulary and a stream of ids."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import BOUNDARY, UNKNOWN_WORD
from lsazip._core.ngrams.counter import HELD_OUT
from lsazip.errors import InputError
from lsazip.ngrams.checks import first_refused, refusal, warn_of_markers
from lsazip.ngrams.layout import UNKNOWN
from lsazip.tokenizers.arrays import Ids
from lsazip.tokenizers.tokenizer import Tokenizer
from lsazip.training.ngrams.sources import NumberedTexts
from lsazip.training.ngrams.words import WordNumbering
from lsazip.training.ngrams.workspace import BLOCK, Workspace

_PARTS, _HELD_OUT_PARTS = 20, (4, 9, 14, 19)  # of the stream, for learning the pooling


class IdStream:
    """A boundary, and then the words of each record and a boundary."""

    def __init__(
        self,
        batches: Iterable[NumberedTexts],
        tokenizer: Tokenizer,
        workspace: Workspace,
        advance: Callable[[int], object],
        min_count: int = 1,
        listed: list[str] | None = None,
    ) -> None:
        """The words are those `listed`, or else those that occur at least `min_count` times."""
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
            counts = _tallied(counts, numbers, workspace)
            self.n_records += len(texts)
            advance(sum(map(len, texts)) + len(texts))
        if not counts[1:].any():
            raise InputError("there are no tokens to learn from: the text is empty or blank")
        seen = np.flatnonzero(counts := counts[1:])
        ranked = seen[np.argsort(-counts[seen], kind="stable")].astype(np.uint32)
        self._ids = np.full(len(counts) + 1, UNKNOWN_WORD, np.uint32)
        self._ids[0] = BOUNDARY
        if listed is None:
            common = ranked[counts[ranked] >= min_count]
            if tokenizer.reads_unk:
                common = common[common != tokenizer.ids(UNKNOWN)[0]]
            self.words = WordNumbering(len(common), lambda ranks: tokenizer.spell(common[ranks]))
            self._ids[common + 1] = self.words.ids
            self.n_folded = len(ranked) - len(common)  # the words that the unknown word stands for
        else:
            workspace.hold_words(len(ranked) + len(listed))
            self.words, self._ids[ranked + 1] = _fixed(
                listed, tokenizer.spell(ranked), counts[ranked]
            )
            self.n_folded = 1  # whatever the text, so that models of one vocabulary compare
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


def _fixed(
    listed: list[str], seen: list[str], counts: NDArray[np.int64]
) -> tuple[WordNumbering, Ids]:
    """The `listed` words, and the id of each word that was `seen`. Those come commonest first."""
    ranked = [*dict.fromkeys([*filter(set(listed).__contains__, seen), *listed])]
    words = WordNumbering.of(ranked)
    ids = np.fromiter(map(words.index.id, seen), np.uint32)
    is_lacking = (ids == UNKNOWN_WORD) & np.fromiter(map(UNKNOWN.__ne__, seen), bool)
    n_known, n_lacking = counts[ids != UNKNOWN_WORD].sum(), counts[is_lacking].sum()
    if n_known < n_lacking:
        share, lacking = n_known / (n_known + n_lacking), seen[int(is_lacking.argmax())]
        fault = f"the vocabulary has {share:.0%} of the text's tokens, and lacks {lacking!r:.40}"
        fault += f"; its own words are such as {listed[len(listed) // 2]!r:.40}"
        if not share:
            raise InputError(fault)
        warnings.warn(fault, stacklevel=1)
    return words, ids


def _tallied(counts: NDArray[np.int64], numbers: Ids, workspace: Workspace) -> NDArray[np.int64]:
    if (needed := int(numbers.max()) + 1) > len(counts):
        workspace.hold_words(needed)
        counts = np.pad(counts, (0, needed + needed // 4 - len(counts)))
    np.add.at(counts, numbers, 1)
    return counts
