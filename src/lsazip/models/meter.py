"""Adds up what one text costs under a model, a stretch at a time."""

from __future__ import annotations

from array import array
from typing import NamedTuple

import numpy as np

from lsazip.models.unpaid import PARTS
from lsazip.profile import Floats
from lsazip.rows import Row
from lsazip.tokenizers.arrays import Ids


class MeterOptions(NamedTuple):
    frozen: bool = False
    coded: bool = False  # whether rows also give the size of a real stream
    per_token: bool = False
    exact: bool = False


class TokenBits(NamedTuple):
    ids: Ids
    bits: Floats
    layout_bits: Floats


class TextMeter:
    """For a model that reads text, whose bits have already been shared among the tokens."""

    def __init__(self, options: MeterOptions, spells: bool = False) -> None:
        self._options, self._spells = options, spells
        self._sums: Floats | float = 0.0
        # These grow without a second copy.
        self._ids, self._bits, self._layout_bits = array("I"), array("d"), array("d")

    def feed(self, ids: Ids, costs: Floats) -> None:
        """The rows of `costs` are the bits, the layout bits, and perhaps the unpaid `PARTS`."""
        self._sums = self._sums + costs.sum(axis=1)
        if self._options.per_token:
            self._ids.frombytes(ids.tobytes())
            self._bits.frombytes(costs[0].tobytes())
            self._layout_bits.frombytes(costs[1].tobytes())

    def figures(self, ends_prefix: bool) -> Row:
        """The `bits` so far, and whatever else a row says of this model."""
        bits, layout_bits, *unpaid = np.atleast_1d(self._sums).tolist()
        row = {"bits": bits + layout_bits, **dict(zip(PARTS, unpaid, strict=False))}
        return {**row, "includes_spelling": True} if self._spells else row

    def token_bits(self) -> TokenBits:
        ids = np.frombuffer(self._ids, np.uint32)
        return TokenBits(ids, np.frombuffer(self._bits), np.frombuffer(self._layout_bits))

    def states(self) -> list[Row]:
        return []

    def depth_posterior(self) -> dict[int, float] | None:
        return None
