"""A user's own object with `span_bits`, as a model."""

from __future__ import annotations

from typing import Any, NoReturn, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from lsazip.models.model import Model
from lsazip.models.spans import Spans
from lsazip.tokenizers.scanned import Chars


@runtime_checkable
class HasSpanBits(Protocol):
    name: str

    def span_bits(self, text: str) -> tuple[ArrayLike, ArrayLike]:
        """The index in `text` at which each unit ends, ascending, and the bits of each."""


class SpanBitsModel(Model):
    """Only `measure` and `compare` make one, and they need nothing but its `spans`."""

    spells, tokenizer = True, Chars()

    def __init__(self, inner: HasSpanBits) -> None:
        self.name, self._inner = inner.name, inner

    def spans(self, texts: list[str], *, ended: bool = True, adapt: bool = False) -> Spans:
        """A line end closes a record."""
        starts, bits, origin = [], [], 0
        for text in texts:
            ends, costs = self._inner.span_bits(text + "\n" * ended)
            starts.append(origin + np.append(0, np.asarray(ends, np.int64))[:-1])
            bits.append(np.asarray(costs, float))
            origin += len(text) + 1
        ids = np.zeros(sum(map(len, bits)), np.uint32)
        return Spans(self.tokenizer, ids, np.concatenate(starts), np.concatenate(bits))

    def _lacking(self, *_: Any) -> NoReturn:
        raise NotImplementedError(f"{self.name} only scores whole texts")

    words = property(_lacking)
    start = step = distribution = _lacking  # type: ignore[assignment]
