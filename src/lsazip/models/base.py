"""What every predictor offers, built on the few steps that each kind supplies."""

from __future__ import annotations

import copy
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import lsazip
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.errors import LimitError, LsazipError
from lsazip.models.engines import CHUNK
from lsazip.models.ids import Ids, checked_id, checked_ids, unseen_id
from lsazip.models.settings import Settings, in_range

MAX_DISTRIBUTION = 2**28
MAX_TOKENS = 2**48


class NextToken(NamedTuple):
    """A prediction in memory that does not grow with the alphabet."""

    ids: Ids
    probabilities: NDArray[np.float64]
    other: float  # the probability of each id that is not listed


class Predictor(ABC):
    """A sequential model of token ids. Make one with `lsazip.predictor`.

    The methods that start with an underscore take checked ids, and expect the
    caller to hold the lock or to own the model.
    """

    two_pass = False

    def __init__(self, settings: Settings) -> None:
        assert settings.alphabet is not None
        self.settings = settings
        self.name, self.order, self.contexts = settings[:3]
        self.alphabet: int = settings.alphabet
        self.fitted = not self.two_pass
        self.header_bits = 0.0
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        contexts = f", order={self.order}, contexts={self.contexts!r}" if self.order else ""
        return f"lsazip.predictor({self.name!r}, alphabet={self.alphabet}{contexts})"

    def fit(self, ids: ArrayLike) -> Self:
        """The first pass of a two-pass model, which then starts afresh. Others ignore it."""
        checked = checked_ids(ids, self.alphabet)
        if self.two_pass:
            with self._lock:
                self.header_bits, self.fitted = self._fit(checked), True
        return self

    def prob(self, token: int) -> float:
        """The probability that `token` comes next."""
        with self._stepping():
            return self._prob(checked_id(token, self.alphabet))

    def distribution(self) -> NDArray[np.float64]:
        """The probability of every id."""
        if self.alphabet > MAX_DISTRIBUTION:
            raise LimitError("distribution() is limited to 2^28 symbols: use top() or prob()")
        with self._stepping():
            listed = self._next_token()
        probabilities = np.full(self.alphabet, listed.other)
        probabilities[listed.ids] = listed.probabilities
        return probabilities

    def top(self, k: int = 10) -> list[tuple[int, float]]:
        """The `k` likeliest next ids, with their probabilities. Ties go to the smaller id."""
        k = min(in_range("k", k, 0, MAX_DISTRIBUTION), self.alphabet)
        with self._stepping():
            listed = self._next_token()
        candidates = np.arange(min(k + listed.ids.size, self.alphabet))
        others = np.setdiff1d(candidates, listed.ids, assume_unique=True)[:k]
        ids = np.append(listed.ids, others)
        probabilities = np.append(listed.probabilities, np.full(others.size, listed.other))
        best = np.lexsort((ids, -probabilities))[:k]
        return list(zip(ids[best].tolist(), probabilities[best].tolist(), strict=True))

    def sample(self, size: int, seed: int | np.random.Generator | None = None) -> Ids:
        """Draw ids one after another from a copy of the model, which learns from each."""
        drawn = np.empty(in_range("size", size, 0, MAX_DISTRIBUTION), np.uint32)
        random = np.random.default_rng(seed)
        model = self.copy()
        with model._stepping():
            for place in range(size):
                drawn[place] = token = model._draw(random)
                model._repeat(token, 1)
        return drawn

    def update(self, token: int, count: int = 1) -> None:
        """Learn that `token` came next, `count` times in a row."""
        token, count = checked_id(token, self.alphabet), in_range("count", count, 0, MAX_TOKENS)
        with self._stepping():
            self._repeat(token, count)

    def extend(self, ids: ArrayLike) -> Self:
        """Learn from each of `ids` in turn. An unfitted two-pass model is fitted to them first."""
        checked = checked_ids(ids, self.alphabet)
        if not self.fitted:
            self.fit(checked)
        with self._stepping():
            self._learn(checked)
        return self

    def copy(self) -> Self:
        """An independent model in the same state."""
        return copy.deepcopy(self)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = object.__new__(type(self))
        with self._lock:
            vars(twin).update(copy.deepcopy(self._state(), memo), _lock=threading.Lock())
        return twin

    def __getstate__(self) -> tuple[str, dict[str, Any]]:
        # A copy, so that another thread cannot change the tables while pickle walks them.
        return lsazip.__version__, self.copy()._state()

    def __setstate__(self, state: tuple[str, dict[str, Any]]) -> None:
        if state[0] != lsazip.__version__:
            raise LsazipError(f"this model was pickled by lsazip {state[0]}: train it again")
        vars(self).update(state[1], _lock=threading.Lock())

    def _state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def _stepping(self) -> threading.Lock:
        if not self.fitted:
            raise ValueError(f"{self!r} is two-pass: call fit(ids) first")
        return self._lock

    @property
    @abstractmethod
    def tokens(self) -> int:
        """How many tokens the model has learned from."""

    def _fit(self, ids: Ids) -> float:
        """Start afresh with a header made for `ids`, and return its bits."""
        raise NotImplementedError

    @abstractmethod
    def _next_token(self) -> NextToken: ...

    @abstractmethod
    def _surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        """Each token's bits. Moves past the tokens, and learns them unless `frozen`."""

    @abstractmethod
    def _encode(self, ids: Ids, encoder: Encoder, drain: Callable[[], None]) -> None:
        """Code the header, unless `tokens` is positive, and then the ids.

        Call `drain` now and then. No step may have a size of 2^24 - 1.
        """

    @abstractmethod
    def _decode(self, decoder: Decoder, count: int) -> Ids:
        """The reverse of `_encode`, on a model that need not be fitted."""

    def _prob(self, token: int) -> float:
        listed = self._next_token()
        return float(next(iter(listed.probabilities[listed.ids == token]), listed.other))

    def _draw(self, random: np.random.Generator) -> int:
        ids, probabilities, other = self._next_token()
        n_others = self.alphabet - ids.size
        sums = np.cumsum(np.append(probabilities, other * n_others))
        choice = np.searchsorted(sums, random.random() * sums[-1], side="right")
        if choice < ids.size:
            return int(ids[choice])
        return unseen_id(int(random.integers(n_others)), ids)

    def _learn(self, ids: Ids) -> None:
        self._surprisal(ids, frozen=False, exact=False)

    def _repeat(self, token: int, count: int) -> None:
        for done in range(0, count, CHUNK):
            self._learn(np.full(min(CHUNK, count - done), token, np.uint32))

    def _charge(self, ids: Ids, frozen: bool) -> float:
        """Move past the ids, and return their bits less any rise in `_state_bits`."""
        return float(self._surprisal(ids, frozen, exact=True).sum())

    def _state_bits(self) -> float:
        """The codelength of all that was learned, for a model that has a formula for it."""
        return 0.0

    def _details(self, bits: float | None) -> dict[str, float]:
        """What a report can add. `bits` is the cost of all that was learned, if known."""
        return {}

    def _states(self) -> list[dict[str, Any]]:
        raise ValueError("only the contexts top:M, online and all have a list of states")

    def depth_posterior(self) -> dict[int, float] | None:
        """The probability of each depth of an order-0 LSA. None for other models."""
        return None
