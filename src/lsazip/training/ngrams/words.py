"""Numbers the words of a model, and indexes them."""

from __future__ import annotations

import zlib
from collections.abc import Iterable

import numpy as np

from lsazip._core.lookup.word_index import WordIndex, add_words
from lsazip.ngrams.layout import END, SEPARATOR, UNKNOWN

_GOLDEN = np.uint32(0x9E3779B9)


class Words:
    """`ids` are those of `spellings`, which are distinct and come commonest first."""

    def __init__(self, spellings: list[str]) -> None:
        # Multiples of the golden ratio spread the common words most evenly among the ids.
        order = np.argsort(np.arange(len(spellings), dtype=np.uint32) * _GOLDEN)
        words = [END, UNKNOWN, *(spellings[rank] for rank in order.tolist())]
        self.size = len(words)
        self.ids = np.empty(len(spellings), np.uint32)
        self.ids[order] = np.arange(2, self.size)
        spelled = SEPARATOR.join(word.encode("utf-8", "surrogatepass") for word in words)
        seed = zlib.crc32(spelled)  # so that no text can aim its words at one slot
        slots = np.zeros(1 << (2 * self.size).bit_length(), np.uint64)
        add_words(slots, seed, words, self.ids)
        self.index = WordIndex(slots.data, seed, self.size)
        self.arrays = {
            "spellings": memoryview(spelled),
            "index": slots.data.cast("B").cast("Q"),
            "index seed": memoryview(seed.to_bytes(8, "little")).cast("Q"),
        }

    def spell(self, ids: Iterable[int]) -> list[str]:
        spellings = bytes(self.arrays["spellings"]).split(SEPARATOR)
        return [spellings[id].decode(errors="replace") for id in ids]
