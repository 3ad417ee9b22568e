"""The `ctw` predictor: context-tree weighting on the bits of each id."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lsazip._core.ctw.context_trees import ContextTrees
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.predictors.frozen.engines import chunks
from lsazip.predictors.ids import Ids
from lsazip.predictors.learner import Learner, NextToken
from lsazip.predictors.settings import Settings

MAX_ALPHABET = 2**21  # enough for Unicode. No two ids need be equally likely, so all are listed


class Ctw(Learner):
    def __init__(self, settings: Settings, **options: float) -> None:
        super().__init__(settings)
        if self.alphabet > MAX_ALPHABET:
            raise ValueError(f"ctw takes an --alphabet of at most {MAX_ALPHABET:,}")
        self._trees = ContextTrees(self.alphabet, settings.order, **options)

    @property
    def tokens(self) -> int:
        return self._trees.tokens

    @property
    def size(self) -> int:
        return self._trees.size

    def mark(self) -> None:
        self._trees.mark()

    def rewind(self) -> None:
        self._trees.rewind()

    def restart(self) -> None:
        self._trees.restart()

    def _probabilities(self, ids: Ids) -> NDArray[np.float64]:
        probabilities = np.empty(ids.size)
        self._trees.probabilities(ids, probabilities)
        return probabilities

    def prob(self, token: int) -> float:
        return float(self._probabilities(np.array([token], np.uint32))[0])

    def next_token(self) -> NextToken:
        ids = np.arange(self.alphabet, dtype=np.uint32)
        return NextToken(ids, self._probabilities(ids), 0.0)

    def surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        bits = np.empty(ids.size)
        for part in chunks(ids.size):
            self._trees.score(ids[part], bits[part], frozen)
        return np.abs(np.log2(bits, out=bits), out=bits)

    def encode(self, ids: Ids, encoder: Encoder, drain: Callable[[], None]) -> None:
        self._trees.code(encoder, ids.copy(), drain)

    def decode(self, decoder: Decoder, count: int) -> Ids:
        ids = np.zeros(count, np.uint32)
        self._trees.code(decoder, ids, lambda: None)
        return ids
