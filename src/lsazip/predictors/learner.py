"""What each kind of predictor supplies: the tables behind a model, and the steps on them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.predictors.frozen.engines import CHUNK, chunks
from lsazip.predictors.ids import Ids, unseen_id
from lsazip.predictors.settings import Settings

MAX_TOKENS = 2**48

Notes = dict[Any, Any]


class NextToken(NamedTuple):
    """A prediction in memory that does not grow with the alphabet."""

    ids: Ids
    probabilities: NDArray[np.float64]
    other: float  # the probability of each id that is not listed


class Learner(ABC):
    """Predicts a token, learns it and moves on, in place.

    It gets checked ids from one thread at a time, and must copy and pickle. The same calls must
    give the same learner, since a state is kept as the calls that made it.
    """

    def __init__(self, settings: Settings) -> None:
        assert settings.alphabet is not None
        self.settings = settings
        self.alphabet: int = settings.alphabet
        self.header_bits: float | None = None  # until it is fitted, if it needs to be

    @property
    @abstractmethod
    def tokens(self) -> int:
        """How many tokens it has learned from."""

    @abstractmethod
    def restart(self) -> None:
        """Begin a new text: keep what was learned, and forget the context."""

    @abstractmethod
    def next_token(self) -> NextToken: ...

    @abstractmethod
    def surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        """Each token's bits. Moves past the tokens, and learns them unless `frozen`."""

    # A predictor that is two-pass, or that codes, has these too.

    def fit(self, ids: Ids) -> None:
        """Start from nothing with a header made for `ids`, and set `header_bits`."""
        raise NotImplementedError

    def encode(self, ids: Ids, encoder: Encoder, drain: Callable[[], None]) -> None:
        """Code the header, unless `tokens` is positive, and then the ids.

        Call `drain` now and then. No step may have a size of 2^24 - 1.
        """
        raise ValueError(f"{self.settings.predictor} can measure a text, but not encode it")

    def decode(self, decoder: Decoder, count: int) -> Ids:
        """The reverse of `encode`, on a learner that need not be fitted."""
        raise ValueError(f"{self.settings.predictor} can measure a text, but not decode it")

    # With these three, a state needs no copy of its model.

    @property
    def size(self) -> int | None:
        """Roughly how many bytes a copy takes, or None if it cannot be marked."""
        return None

    def mark(self) -> None:
        """Note every change from now on. It is never copied or fitted while it is marked."""
        raise NotImplementedError

    def rewind(self) -> None:
        """Take back all changes since `mark`, if it is marked, and note no more."""
        raise NotImplementedError

    # The rest follows from the above, where a learner knows no quicker way.

    def prob(self, token: int) -> float:
        listed = self.next_token()
        return float(next(iter(listed.probabilities[listed.ids == token]), listed.other))

    def draw(self, random: np.random.Generator) -> int:
        ids, probabilities, other = self.next_token()
        n_others = self.alphabet - ids.size
        sums = np.cumsum(np.append(probabilities, other * n_others))
        choice = np.searchsorted(sums, random.random() * sums[-1], side="right")
        if choice < ids.size:
            return int(ids[choice])
        return unseen_id(int(random.integers(n_others)), ids)

    def learn(self, ids: Ids) -> None:
        self.surprisal(ids, frozen=False, exact=False)

    def repeat(self, token: int, count: int) -> None:
        for done in range(0, count, CHUNK):
            self.learn(np.full(min(CHUNK, count - done), token, np.uint32))

    def charge(self, ids: Ids, frozen: bool, notes: Notes | None) -> float:
        """Move past the ids, and return their bits, less those that it leaves to `deferred_bits`.

        `notes` last as long as the text. They are None if it is all that was learned.
        """
        return float(self.surprisal(ids, frozen, exact=True).sum())

    def skip(self, ids: Ids) -> None:
        """Move past the ids, and learn nothing."""
        self.surprisal(ids, frozen=True, exact=False)

    def surprisal_of_parts(
        self, parts: Iterable[Ids], size: int, frozen: bool, exact: bool
    ) -> NDArray[np.float64]:
        """Of `size` ids in all. Drawing a part may restart the learner."""
        return np.concatenate([self.surprisal(part, frozen, exact) for part in parts])

    def charge_parts(
        self, parts: Iterable[Ids], size: int, frozen: bool, notes: Notes | None
    ) -> float:
        return sum(self.charge(part, frozen, notes) for part in parts)

    def add_counts(self, ids: Ids, counts: NDArray[np.int64]) -> None:
        raise ValueError("counts= needs a count-based predictor at order 0")

    def deferred_bits(self, notes: Notes | None) -> float:
        """What a text has cost beyond its charges, where one formula gives that at the end."""
        return 0.0

    def details(self, bits: float | None) -> dict[str, float]:
        """What a report can add. `bits` is the cost of all that was learned, if known."""
        return {}

    def partition(self) -> list[dict[str, Any]]:
        """The rows of `Meter.states`."""
        raise ValueError("only the contexts top:M, online and all have a list of states")

    def depth_posterior(self) -> dict[int, float] | None:
        return None


class CompiledLearner(Learner):
    """A learner whose tables are those of a compiled `_engine`."""

    _engine: Any

    @property
    def tokens(self) -> int:
        return int(self._engine.tokens)

    @property
    def size(self) -> int | None:
        return int(self._engine.size)

    def mark(self) -> None:
        self._engine.mark()

    def rewind(self) -> None:
        self._engine.rewind()

    def restart(self) -> None:
        self._engine.restart()

    def surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        bits = np.empty(ids.size)
        for part in chunks(ids.size):
            self._engine.score(ids[part], bits[part], frozen)
            np.abs(np.log2(bits[part], out=bits[part]), out=bits[part])
        return bits

    def _probabilities(self, ids: Ids) -> NDArray[np.float64]:
        probabilities = np.empty(ids.size)
        self._engine.probabilities(ids, probabilities)
        return probabilities
