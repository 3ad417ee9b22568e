"""Lists of ids as people and programs write them."""

from __future__ import annotations

import string
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from lsazip._core.tokenize.word_table import WordTable
from lsazip.errors import InputError
from lsazip.tokenizers.arrays import Ids, Places
from lsazip.tokenizers.id_layout import CELL, find_layout, id_in
from lsazip.tokenizers.scanned import CharClass, Scanned
from lsazip.tokenizers.tokenizer import BEFORE_SPACE


class DecimalIds(Scanned):
    """Ids apart by spaces or commas, perhaps in brackets, or a column under a header."""

    name, reads, is_open = "ids", "ids", False
    cuts = (r"(?<!\r)\n|\r", BEFORE_SPACE, r"[,;]")

    def __init__(self, table: WordTable | None = None) -> None:
        super().__init__(table)
        self._values = np.empty(0, np.uint32)  # of the spellings in the table

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.RUN if CELL.match(char) else CharClass.SPACE

    def select(self, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
        layout = None
        for raw in pieces:
            layout = layout._replace(start=0) if layout else find_layout(raw)
            yield raw, layout.only_ids(raw)

    def split(self, text: str) -> tuple[Ids, Places]:
        numbers, starts = super().split(text)
        added = map(self._table.spelling, range(len(self._values), len(self._table)))
        self._values = np.append(self._values, np.fromiter(map(self._id, added), np.uint32))
        return self._values[numbers], starts

    def text(self, id: int) -> str:
        return str(id)

    def written(self, id: int) -> bytes:
        return f" {self.text(id)}".encode()

    def all_written(self, ids: Ids) -> list[bytes]:
        return list(map(self.written, ids.tolist()))

    def copy(self) -> Self:
        return type(self)()  # an id does not depend on those before it

    def for_model(self) -> IdWords:
        return IdWords()

    def _id(self, cell: str) -> int:
        value = id_in(cell)
        if value is None:
            raise InputError(f"{cell[:40]!r} is not an id, a whole number below 2^32")
        return value


class IdWords(DecimalIds):
    """Ids numbered by first appearance, like any words, so that large ones cost nothing."""

    is_open = True

    def __init__(self) -> None:
        super().__init__()
        self._numbers: dict[int, int] = {}
        self._ids: list[int] = []

    def text(self, id: int) -> str:
        return str(self._ids[id])

    def traits(self, char: str) -> tuple[int, bool]:
        char_class = self.classify(char)
        return char_class, char_class == CharClass.RUN and char not in string.digits

    def scannable(self, text: str) -> str:
        return " ".join(self.words(text))

    def _id(self, cell: str) -> int:
        id = super()._id(cell)
        if id not in self._numbers:
            self._numbers[id] = len(self._ids)
            self._ids.append(id)
        return self._numbers[id]
