"""The tokenizers that work differently in a language model, where each word is a spelling."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Sequence
from typing import Self

import numpy as np

from lsazip.text.decimal_ids import DecimalIds
from lsazip.text.pretrained import Pretrained
from lsazip.text.scanned import CharClass, Scanned
from lsazip.text.vocabulary import Ids, Places

_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can hold one, and `tokenizers` cannot
_ADDED_UNKNOWN = "[UNK]"


class ArpaWords(Scanned):
    """As KenLM splits: at ASCII spaces alone, with no normal form."""

    name = "arpa"

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if char in " \t\n\r\f\v" else CharClass.RUN


class IdWords(DecimalIds):
    """Ids numbered by first appearance, like any words, so that large ones cost nothing."""

    is_open = True

    def __init__(self) -> None:
        super().__init__()
        self._numbers: dict[int, int] = {}
        self._ids: list[int] = []

    def text(self, id: int) -> str:
        return str(self._ids[id])

    def written(self, id: int) -> bytes:
        return b" %d" % self._ids[id]

    def _id(self, cell: str) -> int:
        id = super()._id(cell)
        if id not in self._numbers:
            self._numbers[id] = len(self._ids)
            self._ids.append(id)
        return self._numbers[id]


class Pieces(Pretrained):
    """Each text that the tokenizer cannot encode is a word of its own, such as "[UNK]ᚠᚢᚦ".

    As one word they would be common, and a run of them cheaper than prose.
    """

    def __init__(self, location: str, definition: bytes | None = None) -> None:
        super().__init__(location, definition)
        if definition is None and self.unknown is None:
            super().__init__(location, _with_unknown(self.tokenizer.to_str()))
        assert self.alphabet is not None
        self._n_pieces, self._unknown, self.unknown = self.alphabet, self.unknown, None
        self._mark = "" if self._unknown is None else self.word(self._unknown)
        self._numbers: dict[str, int] = {}
        self._strangers: list[str] = []

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._numbers, twin._strangers = self._numbers.copy(), self._strangers.copy()
        return twin

    def ids(self, text: str) -> Ids:
        ids = self._encode(_SURROGATE.sub("\ufffd", text)).ids
        return self.split(text)[0] if self._unknown in ids else np.array(ids, np.uint32)

    def split(self, text: str) -> tuple[Ids, Places]:
        encoding = self._encode(_SURROGATE.sub("\ufffd", text), offsets=True)
        offsets = encoding.offsets
        ids = [
            self._number(text[start:end]) if id == self._unknown else id
            for id, (start, end) in zip(encoding.ids, offsets, strict=True)
        ]
        return np.array(ids, np.uint32), np.array([start for start, _ in offsets], np.int64)

    def word(self, id: int) -> str:
        """Unlike `text`, it differs for any two ids."""
        if id < self._n_pieces:
            return str(self.tokenizer.id_to_token(id))
        return f"{self._mark}{self._strangers[id - self._n_pieces]}"

    def text(self, id: int) -> str:
        return super().text(id) if id < self._n_pieces else self.word(id)

    def written(self, id: int) -> bytes:
        if id < self._n_pieces:
            return super().written(id)
        return b" " + self._strangers[id - self._n_pieces].encode("utf-8", "surrogatepass")

    def is_word(self, word: str) -> bool:
        return self._is_stranger(word) or self._piece_id(word) is not None

    def join(self, words: Sequence[str]) -> str:
        pieces = [word[len(self._mark) :] if self._is_stranger(word) else word for word in words]
        pieces = [_SURROGATE.sub("\ufffd", piece) for piece in pieces]
        decoder = self.tokenizer.decoder
        return " ".join(pieces) if decoder is None else str(decoder.decode(pieces))

    def _is_stranger(self, word: str) -> bool:
        return bool(self._mark) and word.startswith(self._mark)

    def _piece_id(self, word: str) -> int | None:
        return None if _SURROGATE.search(word) else self.tokenizer.token_to_id(word)

    def _number(self, text: str) -> int:
        text = text.strip()
        if text not in self._numbers:
            self._numbers[text] = self._n_pieces + len(self._strangers)
            self._strangers.append(text)
        return self._numbers[text]


def _with_unknown(definition: str) -> bytes:
    """Without an unknown token, byte-pair encoding drops what it cannot encode, at no cost."""
    parsed = json.loads(definition)
    model = parsed["model"]
    if model["type"] == "BPE":
        model["unk_token"] = _ADDED_UNKNOWN
        model["vocab"].setdefault(_ADDED_UNKNOWN, max(model["vocab"].values(), default=-1) + 1)
    return json.dumps(parsed).encode()
