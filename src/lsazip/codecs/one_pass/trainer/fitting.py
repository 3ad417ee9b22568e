"""Fits the one-pass model to samples, and cuts what it learnt down to a dictionary's size."""

from __future__ import annotations

import random
from collections.abc import Sequence

import numpy as np

from lsazip._core.codecs.one_pass.records import RecordCoder
from lsazip._core.codecs.one_pass.tables import LINE_BYTES, DictionaryTables
from lsazip._core.encoders.record_learner import RecordLearner
from lsazip.codecs.one_pass.codec import DictionaryArrays, blank
from lsazip.codecs.one_pass.trainer.schema import byte_frequencies

TEXT_SHARE = 0.15  # of the room; its index takes half as much again
TABLE_PER_BYTE = 16  # of samples: a larger table would be empty
ROOMINESS = 8  # of the table in training, so that entries are counted before any is dropped
LARGEST_TABLE = 64 << 20
MOST_FOR_WEIGHTS = 1 << 20  # bytes of samples
EARLY_RATE, LATE_RATE = 0.5, 0.3


class DictionaryTrainer:
    """A model in training on parts of `samples`, whose arrays will fit in `room` bytes."""

    def __init__(self, samples: Sequence[bytes], schema: bytes, room: int) -> None:
        self._arrays = blank()._replace(frequencies=byte_frequencies(samples).data, schema=schema)
        room -= sum(memoryview(part).nbytes for part in self._arrays)
        size = size_of(samples)
        text = min(int(room * TEXT_SHARE), size)
        index = max(text // 2, min(room // 16, 4 * text))
        self._text_share = text / size
        self._lines = min(room - text - index, TABLE_PER_BYTE * size + 4096) // LINE_BYTES
        roominess = max(min(ROOMINESS, LARGEST_TABLE // (self._lines * LINE_BYTES)), 1)
        self._known = DictionaryTables(*self._arrays)
        self._known.grow(self._lines * LINE_BYTES * roominess, index, text)
        self._random = random.Random(0)

    def fit(self, samples: Sequence[bytes], *, weigh: bool = False) -> None:
        """Learn what they hold, in an order that does not let one give away the next."""
        learner, left = RecordLearner(self._known), size_of(samples)
        for sample in self._shuffled(samples):
            if weigh and left <= MOST_FOR_WEIGHTS:
                learner.learn_weights(sample, EARLY_RATE)
            learner.learn_contents(sample, self._random.random() < self._text_share)
            left -= len(sample) + 1
        if weigh:
            self._arrays = self._arrays._replace(weights=self._known.stored_weights())

    def calibrate(self, samples: Sequence[bytes]) -> None:
        """Learn how far to trust the dictionary as it now is, on samples that it does not hold."""
        known = DictionaryTables(*self.arrays())
        learner, done = RecordLearner(known), 0
        for sample in self._shuffled(samples):
            if (done := done + len(sample)) > MOST_FOR_WEIGHTS:
                break
            learner.learn_weights(sample, LATE_RATE)
        self._arrays = self._arrays._replace(weights=known.stored_weights())

    def cost(self, samples: Sequence[bytes]) -> int:
        """The bytes in their payloads, under the dictionary as it now is."""
        return sum(map(len, RecordCoder(DictionaryTables(*self.arrays())).encode(tuple(samples))))

    def arrays(self) -> DictionaryArrays:
        table, text, index = self._known.stored_contents()
        return self._arrays._replace(table=_folded(table, self._lines), text=text, text_index=index)

    def _shuffled(self, samples: Sequence[bytes]) -> list[bytes]:
        return self._random.sample(samples, len(samples))


def size_of(samples: Sequence[bytes]) -> int:
    return sum(map(len, samples)) + len(samples)


def _folded(table: memoryview, lines: int) -> memoryview:
    """A table of fewer lines, in which each pair keeps the entries that were used most.

    The keys of neighbouring lines fall on one line, and a busier history has a higher number.
    """
    pairs = LINE_BYTES // 4
    rivals = np.asarray(table).reshape(lines, -1, pairs, 2).swapaxes(1, 2).reshape(lines, pairs, -1)
    by_history = rivals.byteswap()
    by_history.sort()
    return by_history[:, :, -2:].byteswap().ravel().data
