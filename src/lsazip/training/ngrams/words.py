"""Numbers the words of a model, and indexes them."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import WordIndex, add_words
from lsazip.ngrams.layout import END, SEPARATOR, UNKNOWN
from lsazip.tokenizers.arrays import Places

_PART = 1 << 14  # words that are strings at one time
_GOLDEN = np.uint32(0x9E3779B9)


class WordNumbering:
    """`ids` are those of `count` distinct words by rank, commonest first. `spell` takes ranks."""

    def __init__(self, count: int, spell: Callable[[Places], list[str]]) -> None:
        self.size = count + 2
        # Multiples of the golden ratio spread the common words most evenly among the ids.
        ranks = np.argsort(np.arange(count, dtype=np.uint32) * _GOLDEN)
        self.ids = np.empty(count, np.uint32)
        self.ids[ranks] = np.arange(2, self.size)
        parts = (spell(ranks[start : start + _PART]) for start in range(0, count, _PART))
        spelled = SEPARATOR.join(map(_joined, chain([[END, UNKNOWN]], parts)))
        ends = np.flatnonzero(np.frombuffer(spelled + SEPARATOR, np.uint8) == ord(SEPARATOR))
        slots, seed = self._slots(spelled, ends[self.ids - 1] + 1, ends[self.ids])
        self.index = WordIndex(slots.data, seed, self.size)
        self.arrays = {
            "spellings": memoryview(spelled),
            "index": slots.data.cast("B").cast("Q"),
            "index seed": memoryview(seed.to_bytes(8, "little")).cast("Q"),
        }

    @classmethod
    def of(cls, ranked: list[str]) -> WordNumbering:
        return cls(len(ranked), lambda ranks: [ranked[rank] for rank in ranks.tolist()])

    def spell(self, ids: Iterable[int]) -> list[str]:
        spellings = bytes(self.arrays["spellings"]).split(SEPARATOR)
        return [spellings[id].decode("utf-8", "surrogatepass") for id in ids]

    def index_of(self, spellings: list[bytes]) -> WordIndex:
        """An index of the same ids under other spellings, which come by rank."""
        sizes = np.fromiter(map(len, spellings), np.int64)
        slots, seed = self._slots(b"".join(spellings), sizes.cumsum() - sizes, sizes.cumsum())
        return WordIndex(slots.data, seed, self.size)

    def _slots(
        self, spelled: bytes, starts: Places, ends: Places
    ) -> tuple[NDArray[np.uint64], int]:
        seed = zlib.crc32(spelled)  # so that no text can aim its words at one slot
        slots = np.zeros(1 << (2 * self.size).bit_length(), np.uint64)
        add_words(slots, seed, spelled, starts, ends, self.ids)
        return slots, seed


def _joined(words: list[str]) -> bytes:
    return SEPARATOR.join(word.encode("utf-8", "surrogatepass") for word in words)
