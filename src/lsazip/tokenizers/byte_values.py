"""The tokenizer `bytes`. A record is taken in UTF-8."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lsazip.tokenizers.arrays import Places, character_places, lengths, line_ends, utf8
from lsazip.tokenizers.tokenizer import RecordTokens, Tokenizer

_SPELLINGS = [chr(value) if value < 0x80 else f"\\x{value:02x}" for value in range(256)]
_VALUES = {spelling: value for value, spelling in enumerate(_SPELLINGS)}


class Bytes(Tokenizer):
    name, alphabet, reads = "bytes", 256, "bytes"

    def split_records(self, texts: Sequence[str], locate: bool = False) -> RecordTokens:
        encoded = list(map(utf8, texts))
        ids, ends = np.frombuffer(b"".join(encoded), np.uint8), lengths(encoded).cumsum()
        if not locate:
            return RecordTokens(ids.astype(np.uint32), ends)
        places = np.delete(np.arange(len(ids) + len(texts)), line_ends(encoded))
        starts = character_places(b"\n".join(encoded), places)
        return RecordTokens(ids.astype(np.uint32), ends, starts)

    def byte_places(self, text: str, starts: Places) -> Places:
        return np.arange(len(starts))

    def text(self, id: int) -> str:
        return _SPELLINGS[id]

    def written(self, id: int) -> bytes:
        return bytes([id])

    def is_word(self, word: str) -> bool:
        return word in _VALUES

    def join(self, words: Sequence[str]) -> str:
        return bytes(_VALUES.get(word, ord("?")) for word in words).decode(errors="replace")
