"""The pieces of a SentencePiece model, such as those that CCNet's n-gram models are trained on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lsazip.errors import InputError
from lsazip.extras import require
from lsazip.tokenizers.arrays import Ids, Places, utf8
from lsazip.tokenizers.subwords import OpenSubwords, Subwords, without_surrogates
from lsazip.tokenizers.tokenizer import Tokenizer

_SPACE = "▁"


class SentencePieces(Subwords):
    cuts = (r"(?<=\S) ",)

    def __init__(self, location: str, definition: bytes | None = None) -> None:
        """`definition` is the content of a model's file, in place of that at `location`."""
        self.name = f"sp:{location}"
        self._definition = definition or Path(location).expanduser().read_bytes()
        try:
            self._backend = _load(self._definition)
        except RuntimeError:
            raise InputError(f"{location}: is not a SentencePiece model") from None
        self.alphabet, self.unknown = self._backend.vocab_size(), self._backend.unk_id()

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
        unknown = self._backend.unk_id()
        return word == without_surrogates(word) and self._backend.piece_to_id(word) != unknown

    def join(self, words: Sequence[str]) -> str:
        return str(self._backend.decode_pieces(list(words))) if words else ""

    def arrays(self) -> dict[str, bytes]:
        return {"tokenizer": self._definition}

    def for_model(self) -> Tokenizer:
        return OpenSentencePieces(self.name.removeprefix("sp:"), self._definition)

    def _encode(self, text: str, kind: Any = int) -> Any:
        return self._backend.encode(without_surrogates(text), out_type=kind)


class OpenSentencePieces(OpenSubwords, SentencePieces):
    """What it cannot encode is spelled as `encode_as_pieces` spells it for CCNet."""

    def __init__(self, location: str, definition: bytes) -> None:
        super().__init__(location, definition)
        self._open()

    def ids(self, text: str) -> Ids:
        return self._numbered(text, super().ids(text))

    def split(self, text: str) -> tuple[Ids, Places]:
        ids, starts = super().split(text)
        return self._numbered(text, ids), starts

    def _numbered(self, text: str, ids: Ids) -> Ids:
        if len(places := np.flatnonzero(ids == self._unknown)):
            pieces = self._encode(self._context + text, str)[-len(ids) :]
            ids[places] = [self._number(pieces[place]) for place in places.tolist()]
        return ids


@lru_cache(maxsize=2)
def _load(definition: bytes) -> Any:
    return require("sentencepiece", "corpus").SentencePieceProcessor(model_proto=definition)
