"""A predictor of ids, such as the LSA or Kneser-Ney, as a model of a tokenizer's tokens."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np

from lsazip.models.meter import MeterOptions, TextMeter, TokenBits
from lsazip.models.model import Model
from lsazip.models.numbering import Numbering
from lsazip.predictors.by_record import by_record
from lsazip.predictors.codelengths import Meter, surprisal
from lsazip.predictors.coding import encode
from lsazip.predictors.factory import predictor
from lsazip.predictors.predictor import State
from lsazip.predictors.registry import entry_of
from lsazip.predictors.rule import Rule
from lsazip.profile import Floats
from lsazip.rows import Row
from lsazip.tokenizers.arrays import NO_IDS, Ids
from lsazip.tokenizers.tokenizer import END, Tokenizer


class PredictorModel(Model):
    """It learns the ids of `training` when it is first used, so until then it is small."""

    reads_text = False

    def __init__(
        self,
        spec: str | Rule,
        order: int | None,
        contexts: str | None,
        tokenizer: Tokenizer,
        numbering: Numbering,
        training: Ids = NO_IDS,
    ) -> None:
        self._spec, self._tokenizer, self._training = spec, tokenizer, training
        self.numbering, self.alphabet = numbering, numbering.alphabet
        self.name, self.order, self.contexts, _ = predictor(
            spec, self.alphabet, order, contexts
        ).settings

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_tokenizer": None}  # a worker is sent ids

    @cached_property
    def trained(self) -> State:
        """Where every text begins: after the training text, but with none of it as context."""
        return self._train(self.numbering.has_records)

    @cached_property
    def coder(self) -> State:
        """The same for the range coder, whose contexts run on past the end of a record."""
        return self._train(False) if self.numbering.has_records else self.trained

    def _train(self, restarts: bool) -> State:
        model = predictor(self._spec, self.alphabet, self.order, self.contexts)
        if restarts:
            model = by_record(model, entry_of(self._spec).own_contexts)
        if len(self._training):
            model.extend(self.numbering.symbols(self._training))
        return model.start()

    def release(self) -> None:
        for name in ("trained", "coder"):
            vars(self).pop(name, None)

    def meter(self, options: MeterOptions) -> TextMeter:
        return _PredictorMeter(self, options)

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer

    @cached_property
    def _symbols(self) -> dict[str, int]:
        types = np.setdiff1d(self._training, [END]).astype(np.uint32)
        ids = np.array([END, types.max(initial=0) + 1, *types], np.uint32)
        words = ["</s>", "<unk>", *self.tokenizer.spell(types)]
        return dict(zip(words, self.numbering.symbols(ids).tolist(), strict=True))

    @property
    def words(self) -> list[str]:
        return list(self._symbols)

    def start(self, text: str = "") -> State:
        state = self.trained
        for word in self.tokenizer.words(text):
            state, _ = self.step(state, word)
        return state

    def step(self, state: State, word: str) -> tuple[State, float]:
        """The new state has learned the word."""
        symbol, after = self._symbols.get(word, self._symbols["<unk>"]), state.copy()
        after.update(symbol)
        return after, -math.log2(state.prob(symbol))

    def distribution(self, state: State) -> Floats:
        chances = state.distribution()[list(self._symbols.values())]
        chances[1] += 1 - chances.sum()
        return chances


class _PredictorMeter(TextMeter):
    """It keeps the ids only for a two-pass model, the coder or the bits of each token."""

    def __init__(self, model: PredictorModel, options: MeterOptions) -> None:
        super().__init__(options)
        self._start, self._numbering = model.trained, model.numbering
        self._coder = model.coder if options.coded else None
        self._keeps_ids = options.coded or options.per_token or not self._start.fitted
        self._meter = Meter(self._start, options.frozen)

    def feed(self, ids: Ids, costs: Floats) -> None:
        if self._keeps_ids:
            self._ids.frombytes(ids.tobytes())
        if self._start.fitted:
            self._meter.feed(self._numbering.symbols(ids))

    def figures(self, ends_prefix: bool) -> Row:
        if not self._start.fitted:  # a two-pass model is fitted to each prefix
            self._meter = Meter(self._start.copy().fit(symbols := self._symbols()))
            self._meter.feed(symbols)
        row = {"bits": self._meter.bits, **self._meter.details()}
        if self._coder is not None and ends_prefix:
            row["coded_bytes"] = len(encode(self._symbols(), self._coder))
        return row

    def token_bits(self) -> TokenBits:
        ids, (frozen, _, _, exact) = np.frombuffer(self._ids, np.uint32), self._options
        bits = surprisal(self._numbering.symbols(ids), self._start, exact, frozen)
        return TokenBits(ids, bits, np.broadcast_to(0.0, len(ids)))

    def states(self) -> list[Row]:
        ids_of = self._numbering.ids
        return [{**row, "state": ids_of(row["state"])} for row in self._meter.states()]

    def depth_posterior(self) -> dict[int, float] | None:
        return self._meter.depth_posterior()

    def _symbols(self) -> Ids:
        return self._numbering.symbols(np.array(self._ids))
