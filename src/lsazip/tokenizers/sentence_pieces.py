"""The pieces of a SentencePiece model, such as those that CCNet's n-gram models are trained on."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from lsazip.errors import InputError
from lsazip.extras import require
from lsazip.tokenizers.arrays import Ids, Places, utf8
from lsazip.tokenizers.tokenizer import Tokenizer

_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTEXT_CHARS = 128
_SPACE = "▁"


class SentencePieces(Tokenizer):
    """Each part of a long text is encoded after the end of the one before, as it would be whole."""

    cuts = (r"(?<=\S) ",)

    def __init__(self, location: str, definition: bytes | None = None) -> None:
        """`definition` is the content of a model's file, in place of that at `location`."""
        self.name, self._context = f"sp:{location}", ""
        self._definition = definition or Path(location).expanduser().read_bytes()
        try:
            self._backend = _load(self._definition)
        except RuntimeError:
            raise InputError(f"{location}: is not a SentencePiece model") from None
        self.alphabet, self.unknown = self._backend.vocab_size(), self._backend.unk_id()

    def following(self, piece: str) -> Self:
        twin = copy.copy(self)
        twin._context = (self._context + piece[-_CONTEXT_CHARS:])[-_CONTEXT_CHARS:]
        return twin

    def ids(self, text: str) -> Ids:
        skipped = len(self._encode(self._context)) if self._context else 0
        return np.array(self._encode(self._context + text)[skipped:], np.uint32)

    def split(self, text: str) -> tuple[Ids, Places]:
        found = self._encode(self._context + text, "offset_mapping")
        skipped = len(self._encode(self._context))
        starts = np.array([start for start, _ in found["offsets"][skipped:]], np.int64)
        return np.array(found["ids"][skipped:], np.uint32), (starts - len(self._context)).clip(0)

    def text(self, id: int) -> str:
        return str(self._backend.id_to_piece(id))

    def written(self, id: int) -> bytes:
        if self._backend.is_byte(id):
            return bytes.fromhex(self.text(id)[3:5])  # as in <0xE9>
        return utf8(self.text(id).replace(_SPACE, " "))

    def is_word(self, word: str) -> bool:
        return (
            not _SURROGATE.search(word)
            and self._backend.piece_to_id(word) != self._backend.unk_id()
        )

    def join(self, words: Sequence[str]) -> str:
        return str(self._backend.decode_pieces(list(words))) if words else ""

    def arrays(self) -> dict[str, bytes]:
        return {"tokenizer": self._definition}

    def for_model(self) -> Tokenizer:
        return SpelledPieces(self.name.removeprefix("sp:"), self._definition)

    def _encode(self, text: str, kind: Any = int) -> Any:
        text = text if text.isascii() else _SURROGATE.sub("\ufffd", text)
        return self._backend.encode(text, out_type=kind)


class SpelledPieces(SentencePieces):
    """What it cannot encode is a word of its own, as `encode_as_pieces` spells it for CCNet."""

    def __init__(self, location: str, definition: bytes) -> None:
        super().__init__(location, definition)
        self._n_pieces, self._unknown, self.unknown = self._backend.vocab_size(), self.unknown, None
        self._numbers: dict[str, int] = {}
        self._unencoded: list[str] = []

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._numbers, twin._unencoded = self._numbers.copy(), self._unencoded.copy()
        return twin

    def ids(self, text: str) -> Ids:
        return self._numbered(text, super().ids(text))

    def split(self, text: str) -> tuple[Ids, Places]:
        ids, starts = super().split(text)
        return self._numbered(text, ids), starts

    def text(self, id: int) -> str:
        return super().text(id) if id < self._n_pieces else self._unencoded[id - self._n_pieces]

    def written(self, id: int) -> bytes:
        return super().written(id) if id < self._n_pieces else utf8(self.text(id))

    def _numbered(self, text: str, ids: Ids) -> Ids:
        if len(places := np.flatnonzero(ids == self._unknown)):
            pieces = self._encode(self._context + text, str)[-len(ids) :]
            for place in places.tolist():
                if (piece := pieces[place]) not in self._numbers:
                    self._numbers[piece] = self._n_pieces + len(self._unencoded)
                    self._unencoded.append(piece)
                ids[place] = self._numbers[piece]
        return ids


@lru_cache(maxsize=2)
def _load(definition: bytes) -> Any:
    return require("sentencepiece", "corpus").SentencePieceProcessor(model_proto=definition)
