"""What a model says of each token of some texts."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.ngrams.layout import TOTALS
from lsazip.profile import Floats
from lsazip.tokenizers.arrays import Ids, Places, renumbered
from lsazip.tokenizers.tokenizer import END, Tokenizer


class Spans(NamedTuple):
    """The tokens of some texts, with a column for each thing that a model says of them."""

    tokenizer: Tokenizer  # which spells the ids
    ids: Ids  # with the tokenizers' END after each text, if it was ended
    starts: Places  # in the texts, joined by line ends
    bits: Floats  # which depend on nothing after the token
    layout_bits: Floats | None = None  # for white space and case, which may depend on what follows
    unseen: NDArray[np.bool_] | None = None
    ngrams: NDArray[np.uint8] | None = None

    def without_ends(self) -> Spans:
        kept = self.ids != END
        columns: list[Any] = [column if column is None else column[kept] for column in self[1:]]
        return Spans(self.tokenizer, *columns)

    def sum_by_record(self, column: NDArray[Any]) -> NDArray[Any]:
        firsts = np.append(0, np.flatnonzero(self.ids == END) + 1)[:-1]
        return np.add.reduceat(column, firsts, dtype=float)

    def paid(self) -> Floats:
        return self.bits if self.layout_bits is None else self.bits + self.layout_bits

    def totals(self) -> NDArray[np.void]:
        paid = self.paid()
        totals = np.zeros(len(bits := self.sum_by_record(paid)), TOTALS)
        totals["bits"], totals["tokens"] = (
            bits,
            np.diff(np.flatnonzero(self.ids == END), prepend=-1),
        )
        if self.unseen is not None:
            totals["unseen"] = self.sum_by_record(self.unseen)
        return totals

    def spellings(self) -> tuple[list[str], Ids]:
        """The different tokens, and which of them each token is."""
        types, numbers = renumbered(self.ids)
        ordinary = types[types != END]
        return [*self.tokenizer.spell(ordinary), "</s>"][: len(types)], numbers
