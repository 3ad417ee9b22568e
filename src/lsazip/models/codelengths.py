"""Codelengths in bits. Nothing here changes the model that it is given."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.models.base import Predictor
from lsazip.models.ids import Ids, checked_ids


def working_copy(ids: ArrayLike, model: Predictor) -> tuple[Ids, Predictor]:
    """The checked ids, and a copy of the model that is fitted to them if it needs to be."""
    checked, twin = checked_ids(ids, checked_model(model).alphabet), model.copy()
    return checked, twin if twin.fitted else twin.fit(checked)


def checked_model(model: Predictor) -> Predictor:
    if not isinstance(model, Predictor):
        raise TypeError(f"the model must come from lsazip.predictor(), but it is {model!r}")
    return model


class Meter:
    """The codelength of a stream that arrives in pieces, under a copy of `model`.

    With `frozen`, the model follows the contexts but learns nothing.
    """

    def __init__(self, model: Predictor, frozen: bool = False) -> None:
        self._model, self._frozen = checked_model(model).copy(), frozen
        self._lock = threading.RLock()
        self._from_scratch = self._model.tokens == 0
        self.tokens = 0
        # A model that has learned from tokens paid for its header with them.
        self.header_bits = self._model.header_bits if self._from_scratch else 0.0
        self._state_bits: float | None = 0.0 if frozen else self._model._state_bits()
        self._charged = -self._state_bits

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return {**vars(self), "_model": self._model.copy(), "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    def feed(self, ids: ArrayLike) -> None:
        checked = checked_ids(ids, self._model.alphabet)
        with self._lock, self._model._stepping():
            self._charged += self._model._charge(checked, self._frozen)
            self.tokens += checked.size
            self._state_bits = 0.0 if self._frozen else None

    @property
    def bits(self) -> float:
        """The exact codelength so far, with the header."""
        with self._lock:
            if self._state_bits is None:
                self._state_bits = self._model._state_bits()
            return self.header_bits + max(0.0, self._charged + self._state_bits)

    def details(self) -> dict[str, float]:
        """The figures that apply to this model only, under their names in `measure`."""
        with self._lock:
            whole = self._from_scratch and not self._frozen
            details = self._model._details(self.bits - self.header_bits if whole else None)
        return {**details, "header_bits": self.header_bits} if self._model.two_pass else details

    def states(self) -> list[dict[str, Any]]:
        """A row for each state of a partition, busiest first. The shared state is None."""
        with self._lock:
            return self._model._states()

    def depth_posterior(self) -> dict[int, float] | None:
        return self._model.depth_posterior()


def codelength(ids: ArrayLike, model: Predictor, frozen: bool = False) -> float:
    """The exact cost of `ids` in bits, including a two-pass model's header."""
    if not checked_model(model).fitted:
        ids, model = working_copy(ids, model)
    meter = Meter(model, frozen)
    meter.feed(ids)
    return meter.bits


def surprisal(
    ids: ArrayLike, model: Predictor, exact: bool = False, frozen: bool = False
) -> NDArray[np.float64]:
    """The bits of each token. With the header, they add up to `codelength`.

    Outside a chain, and after its first 300 tokens, the LSA refreshes its weights
    on a schedule, unless `exact` asks for a new posterior at every token.
    """
    checked, twin = working_copy(ids, model)
    return twin._surprisal(checked, frozen, exact)
