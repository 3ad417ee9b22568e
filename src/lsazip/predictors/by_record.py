"""A model of a stream of records: it learns from them all, but each one starts afresh."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsazip.predictors.frozen.engines import chunks
from lsazip.predictors.ids import Ids
from lsazip.predictors.learner import Learner, NextToken, Notes
from lsazip.predictors.predictor import Predictor
from lsazip.predictors.sharing import Handle


def by_record(model: Predictor, own_contexts: bool) -> Predictor:
    """A copy of an untrained model, whose last id ends a record and is the next one's context."""
    sees_past_the_end = own_contexts or model.order > 1
    learner = _ByRecord(model._handle.copy_learner(), sees_past_the_end, model.two_pass)
    learner.restart()
    return Predictor(model.settings, model.two_pass, Handle(learner))


class _ByRecord(Learner):
    def __init__(self, inner: Learner, sees_past_the_end: bool, two_pass: bool) -> None:
        super().__init__(inner.settings)
        self._inner, self._sees_past_the_end = inner, sees_past_the_end
        self._end = np.array([self.alphabet - 1], np.uint32)
        self._two_pass = two_pass

    def _records(self, ids: Ids) -> Iterator[Ids]:
        """It restarts after each one that is whole."""
        start = 0
        if self._sees_past_the_end:
            for last in np.flatnonzero(ids == self._end).tolist():
                yield ids[start : last + 1]
                self.restart()
                start = last + 1
        yield from (ids[start:][part] for part in chunks(max(ids.size - start, 1)))

    def restart(self) -> None:
        if self._two_pass and self.header_bits is None:
            return  # until it is fitted
        self._inner.restart()
        self._inner.skip(self._end)

    def fit(self, ids: Ids) -> None:
        self._inner.fit(ids)
        self.header_bits = self._inner.header_bits
        self.restart()

    def learn(self, ids: Ids) -> None:
        for record in self._records(ids):
            self._inner.learn(record)

    def surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        return self._inner.surprisal_of_parts(self._records(ids), ids.size, frozen, exact)

    def charge(self, ids: Ids, frozen: bool, notes: Notes | None) -> float:
        return self._inner.charge_parts(self._records(ids), ids.size, frozen, notes)

    def details(self, bits: float | None) -> dict[str, float]:
        return self._inner.details(None)  # figures by transition suppose one unbroken text

    @property
    def tokens(self) -> int:
        return self._inner.tokens

    @property
    def size(self) -> int | None:
        return self._inner.size

    def mark(self) -> None:
        self._inner.mark()

    def rewind(self) -> None:
        self._inner.rewind()

    def next_token(self) -> NextToken:
        return self._inner.next_token()

    def deferred_bits(self, notes: Notes | None) -> float:
        return self._inner.deferred_bits(notes)

    def partition(self) -> list[dict[str, Any]]:
        return self._inner.partition()

    def depth_posterior(self) -> dict[int, float] | None:
        return self._inner.depth_posterior()
