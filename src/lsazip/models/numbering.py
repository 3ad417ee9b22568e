"""From a tokenizer's ids to the symbols that a predictor sees."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lsazip.tokenizers.arrays import Ids, is_among
from lsazip.tokenizers.tokenizer import END, Tokenizer

UNKNOWN_ID = -1  # in place of the ids that a closed vocabulary lacks
_MULTIPLIERS = (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35, 0x27D4EB2F)  # odd, so each can be undone


class Numbering(NamedTuple):
    size: int  # of the alphabet, without the end of a record, which comes last
    has_records: bool = False
    # For a closed vocabulary: its ids, ascending, and the symbol that all others become.
    vocabulary: Ids | None = None
    unknown: int = 0
    is_scrambled: bool = False

    @property
    def alphabet(self) -> int:
        return self.size + self.has_records

    def closed(self, types: Ids, tokenizer: Tokenizer) -> Numbering:
        """Of these `types` and the unknown word, which is their "<unk>" if they have one."""
        types = types[types != END]
        words = map(tokenizer.text, types.tolist())
        unknown = next((rank for rank, word in enumerate(words) if word == "<unk>"), len(types))
        return self._replace(size=max(len(types), unknown + 1), vocabulary=types, unknown=unknown)

    def symbols(self, ids: Ids) -> Ids:
        symbols = ids
        if self.vocabulary is not None:
            ranks = np.searchsorted(self.vocabulary, ids)
            symbols = np.where(is_among(ids, self.vocabulary), ranks, self.unknown).astype("u4")
        if self.has_records:
            symbols = np.where(ids == END, np.uint32(self.size), symbols)
        return _scrambled(symbols, self.size) if self.is_scrambled else symbols

    def ids(self, symbols: list[int] | None) -> list[int] | None:
        """The reverse, for the contexts of a rule, whose symbols are never scrambled."""
        return symbols and [self._id(symbol) for symbol in symbols]

    def _id(self, symbol: int) -> int:
        if symbol == self.size:
            return END
        if self.vocabulary is None:
            return symbol
        return UNKNOWN_ID if symbol == self.unknown else int(self.vocabulary[symbol])


def _scrambled(symbols: Ids, size: int) -> Ids:
    """A fixed bijection of the symbols below `size`: a hash, repeated until it lands among them."""
    width = max((size - 1).bit_length(), 1)
    result, waiting = symbols.copy(), np.flatnonzero(symbols < size)
    while waiting.size:
        values = result[waiting]
        for multiplier in _MULTIPLIERS:
            values = (values + np.uint32(1)) * np.uint32(multiplier) & np.uint32((1 << width) - 1)
            values ^= values >> np.uint32((width + 1) // 2)
        result[waiting] = values
        waiting = waiting[values >= size]
    return result
