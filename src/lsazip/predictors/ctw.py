"""The `ctw` predictor: context-tree weighting on the bits of each id."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from lsazip._core.ctw.context_trees import ContextTrees
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.predictors.ids import Ids
from lsazip.predictors.learner import CompiledLearner, NextToken
from lsazip.predictors.settings import Settings

MAX_ALPHABET = 2**21  # enough for Unicode. No two ids need be equally likely, so all are listed


class Ctw(CompiledLearner):
    _engine: ContextTrees

    def __init__(self, settings: Settings, **options: float) -> None:
        super().__init__(settings)
        if self.alphabet > MAX_ALPHABET:
            raise ValueError(f"ctw takes an --alphabet of at most {MAX_ALPHABET:,}")
        self._engine = ContextTrees(self.alphabet, settings.order, **options)

    def prob(self, token: int) -> float:
        return float(self._probabilities(np.array([token], np.uint32))[0])

    def next_token(self) -> NextToken:
        ids = np.arange(self.alphabet, dtype=np.uint32)
        return NextToken(ids, self._probabilities(ids), 0.0)

    def encode(self, ids: Ids, encoder: Encoder, drain: Callable[[], None]) -> None:
        self._engine.code(encoder, ids.copy(), drain)

    def decode(self, decoder: Decoder, count: int) -> Ids:
        ids = np.zeros(count, np.uint32)
        self._engine.code(decoder, ids, lambda: None)
        return ids
