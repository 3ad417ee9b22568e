"""Models and their states, as users see them. Arguments are checked here."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import lsazip
from lsazip.errors import LimitError, LsazipError
from lsazip.predictors.ids import Ids, checked_id, checked_ids
from lsazip.predictors.learner import MAX_TOKENS, Learner, NextToken
from lsazip.predictors.settings import Settings, in_range
from lsazip.predictors.sharing import Handle

MAX_DISTRIBUTION = 2**28


class Predictor:
    """A sequential model of token ids. Make one with `lsazip.predictor`."""

    def __init__(self, settings: Settings, two_pass: bool, handle: Handle) -> None:
        assert settings.alphabet is not None
        self.settings, self.two_pass, self._handle = settings, two_pass, handle
        self.name, self.order, self.contexts = settings[:3]
        self.alphabet: int = settings.alphabet
        self.fitted = not two_pass or handle.ask(lambda learner: learner.header_bits is not None)

    def __repr__(self) -> str:
        contexts = f", order={self.order}, contexts={self.contexts!r}" if self.order else ""
        return f"lsazip.predictor({self.name!r}, alphabet={self.alphabet}{contexts})"

    @property
    def tokens(self) -> int:
        """How many tokens the model has learned from."""
        return self._handle.ask(lambda learner: learner.tokens)

    @property
    def header_bits(self) -> float:
        """The cost of what the first pass found."""
        return self._handle.ask(lambda learner: learner.header_bits or 0.0)

    def start(self) -> State:
        """The model at the start of a new text. Whatever the state learns, the model does not."""
        state = self._fork()
        state._handle.tell(lambda learner: learner.restart(), None)
        return state

    def fit(self, ids: ArrayLike) -> Self:
        """The first pass of a two-pass model, which then starts afresh. Others ignore it."""
        checked = checked_ids(ids, self.alphabet)
        if self.two_pass:
            self._handle.tell(lambda learner: learner.fit(checked), MAX_TOKENS)  # never on loan
            self.fitted = True
        return self

    def prob(self, token: int) -> float:
        """The probability that `token` comes next."""
        if not self.fitted:
            self._check_fitted()
        return self._handle.prob(checked_id(token, self.alphabet))

    def distribution(self) -> NDArray[np.float64]:
        """The probability of every id."""
        if self.alphabet > MAX_DISTRIBUTION:
            raise LimitError("distribution() is limited to 2^28 symbols: use top() or prob()")
        listed = self._next_token()
        probabilities = np.full(self.alphabet, listed.other)
        probabilities[listed.ids] = listed.probabilities
        return probabilities

    def top(self, k: int = 10) -> list[tuple[int, float]]:
        """The `k` likeliest next ids, with their probabilities. Ties go to the smaller id."""
        k = min(in_range("k", k, 0, MAX_DISTRIBUTION), self.alphabet)
        listed = self._next_token()
        candidates = np.arange(min(k + listed.ids.size, self.alphabet))
        others = np.setdiff1d(candidates, listed.ids, assume_unique=True)[:k]
        ids = np.append(listed.ids, others)
        probabilities = np.append(listed.probabilities, np.full(others.size, listed.other))
        best = np.lexsort((ids, -probabilities))[:k]
        return list(zip(ids[best].tolist(), probabilities[best].tolist(), strict=True))

    def sample(self, size: int, seed: int | np.random.Generator | None = None) -> Ids:
        """Draw ids one after another, each in the light of those before. The model is unchanged."""
        drawn = np.empty(in_range("size", size, 0, MAX_DISTRIBUTION), np.uint32)
        random = np.random.default_rng(seed)

        def draw(learner: Learner) -> None:
            for place in range(size):
                drawn[place] = token = learner.draw(random)
                learner.repeat(token, 1)

        self._check_fitted()
        self._fork()._handle.tell(draw, size)
        return drawn

    def update(self, token: int, count: int = 1) -> None:
        """Learn that `token` came next, `count` times in a row."""
        if type(count) is not int or count != 1:  # the usual step is spared a call
            count = in_range("count", count, 0, MAX_TOKENS)
        if not self.fitted:
            self._check_fitted()
        self._handle.repeat(checked_id(token, self.alphabet), count)

    def extend(self, ids: ArrayLike) -> Self:
        """Learn from each of `ids` in turn. An unfitted two-pass model is fitted to them first."""
        checked = checked_ids(ids, self.alphabet)
        if not self.fitted:
            self.fit(checked)
        self._handle.feed(lambda learner, ids: learner.learn(ids), checked)
        return self

    def depth_posterior(self) -> dict[int, float] | None:
        """The probability of each depth of an order-0 LSA. None for other models."""
        return self._handle.ask(lambda learner: learner.depth_posterior())

    def copy(self) -> Self:
        """An independent model that has learned the same, and is at the same place in its text."""
        return type(self)(self.settings, self.two_pass, Handle(self._handle.copy_learner()))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def __getstate__(self) -> tuple[Any, ...]:
        # A copy, so that another thread cannot change the tables while pickle walks them.
        return lsazip.__version__, self.settings, self.two_pass, self._handle.copy_learner()

    def __setstate__(self, pickled: tuple[Any, ...]) -> None:
        if pickled[0] != lsazip.__version__:
            raise LsazipError(f"this model was pickled by lsazip {pickled[0]}: train it again")
        settings, two_pass, learner = pickled[1:]
        Predictor.__init__(self, settings, two_pass, Handle(learner))

    def _fork(self) -> State:
        """A state that goes on with the present text."""
        return State(self.settings, self.two_pass, self._handle.fork())

    def _next_token(self) -> NextToken:
        self._check_fitted()
        return self._handle.ask(lambda learner: learner.next_token())

    def _check_fitted(self) -> None:
        if not self.fitted:
            raise ValueError(f"{self!r} is two-pass: call fit(ids) first")


class State(Predictor):
    """A place in one text, and what that text has added to a model. Get one from `start()`.

    It does all that a model does, and takes time and memory in proportion to its text.
    """

    def __repr__(self) -> str:
        return f"<a state of {super().__repr__()}>"

    def copy(self) -> State:
        """An independent state at the same place, which shares the model."""
        return self._fork()
