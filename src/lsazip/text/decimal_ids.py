"""Lists of ids as people and programs write them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from lsazip._core.tokenize.word_table import WordTable
from lsazip.errors import InputError
from lsazip.text.id_layout import CELL, find_layout, id_in
from lsazip.text.scanned import CharClass, Scanned
from lsazip.text.vocabulary import BEFORE_SPACE, Ids, Places


class DecimalIds(Scanned):
    """Ids apart by spaces or commas, perhaps in brackets, or a column under a header."""

    name, is_open = "ids", False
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

    def copy(self) -> Self:
        return type(self)()  # an id does not depend on those before it

    def _id(self, cell: str) -> int:
        value = id_in(cell)
        if value is None:
            raise InputError(f"{cell[:40]!r} is not an id, a whole number below 2^32")
        return value
