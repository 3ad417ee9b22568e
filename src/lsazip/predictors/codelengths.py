"""Codelengths in bits. Nothing here changes the model that it is given."""

from __future__ import annotations

import copy
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lsazip.predictors.ids import Ids, checked_ids
from lsazip.predictors.learner import Notes
from lsazip.predictors.predictor import Predictor, State


def prepared(ids: ArrayLike, model: Predictor) -> tuple[Ids, State]:
    """The checked ids, and a state that goes on from the model, fitted to them if need be."""
    checked, state = checked_ids(ids, checked_model(model).alphabet), model._fork()
    return checked, state if state.fitted else state.fit(checked)


def checked_model(model: Predictor) -> Predictor:
    if not isinstance(model, Predictor):
        raise TypeError(f"the model must come from lsazip.predictor(), but it is {model!r}")
    return model


class Meter:
    """The codelength of a stream that arrives in pieces, from where `model` is now.

    With `frozen`, the model follows the contexts but learns nothing.
    """

    def __init__(self, model: Predictor, frozen: bool = False) -> None:
        self._state, self._frozen = checked_model(model)._fork(), frozen
        self._lock = threading.RLock()
        self._from_scratch = self._state.tokens == 0
        self._notes: Notes | None = None if self._from_scratch and not frozen else {}
        self.tokens = 0
        # A model that has learned from tokens paid for its header with them.
        self.header_bits = self._state.header_bits if self._from_scratch else 0.0
        self._charged = 0.0
        self._deferred: float | None = 0.0

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            notes = copy.copy(self._notes)
            return {**vars(self), "_state": self._state.copy(), "_notes": notes, "_lock": None}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        vars(self).update(pickled, _lock=threading.RLock())

    def feed(self, ids: ArrayLike) -> None:
        checked = checked_ids(ids, self._state.alphabet)
        frozen, notes = self._frozen, self._notes  # a step that held the meter would make a cycle
        with self._lock:
            self._state._check_fitted()
            self._charged += self._state._handle.feed(
                lambda learner, ids: learner.charge(ids, frozen, notes), checked
            )
            self.tokens += checked.size
            self._deferred = None

    def surprisal(self, ids: Ids) -> NDArray[np.float64]:
        """The bits of each of the next ids, which are left out of `bits`."""
        frozen = self._frozen
        return self._state._handle.feed(lambda it, ids: it.surprisal(ids, frozen, False), ids)

    @property
    def bits(self) -> float:
        """The exact codelength so far, with the header."""
        with self._lock:
            if self._deferred is None:
                self._deferred = self._state._handle.ask(lambda it: it.deferred_bits(self._notes))
            return self.header_bits + max(0.0, self._charged + self._deferred)

    def details(self) -> dict[str, float]:
        """The figures that apply to this model only, under their names in `measure`."""
        with self._lock:
            whole = self.bits - self.header_bits if self._notes is None else None
            details = self._state._handle.ask(lambda learner: learner.details(whole))
        return {**details, "header_bits": self.header_bits} if self._state.two_pass else details

    def states(self) -> list[dict[str, Any]]:
        """A row for each state of a partition, busiest first. The shared state is None."""
        return self._state._handle.ask(lambda learner: learner.partition())

    def depth_posterior(self) -> dict[int, float] | None:
        return self._state.depth_posterior()


def codelength(ids: ArrayLike, model: Predictor, frozen: bool = False) -> float:
    """The exact cost of `ids` in bits, including a two-pass model's header."""
    if not checked_model(model).fitted:
        ids, model = prepared(ids, model)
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
    checked, state = prepared(ids, model)
    return state._handle.tell(lambda it: it.surprisal(checked, frozen, exact), checked.size)
