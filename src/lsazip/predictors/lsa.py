"""The LSA's exact figures: from a profile, and as a predictor."""

from __future__ import annotations

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lsa import posterior
from lsazip.errors import LimitError
from lsazip.predictors.counting import CountingLearner
from lsazip.predictors.frozen.engines import chunks
from lsazip.predictors.frozen.lsa_options import MAX_DEPTH, depth_range
from lsazip.predictors.ids import Ids
from lsazip.predictors.learner import MAX_TOKENS, Learner, Notes
from lsazip.predictors.packing import COUNT_CLASS, pack_profile
from lsazip.predictors.rule import Rule
from lsazip.predictors.settings import MAX_ALPHABET, Settings, in_range
from lsazip.profile import Profile

# The refreshed weights are a bit or so off in all, which would show on a short text.
_ALWAYS_EXACT = 300

Answer = TypeVar("Answer")


class Evaluation(NamedTuple):
    bits: float
    depth_posterior: list[float]
    probabilities: list[float]


class Mixture(NamedTuple):
    """The equal mixture of a range of depths."""

    alphabet: int
    shallowest: int
    deepest: int

    @classmethod
    def for_profile(cls, predictor: str, profile: Profile) -> Mixture:
        alphabet = _checked_alphabet(profile)
        return cls(alphabet, *depth_range(predictor, alphabet))

    def evaluate(self, packed: bytes, counts: Iterable[int] = ()) -> Evaluation:
        """For a packed profile, with the probability of one symbol of each of `counts`."""
        log_q, shares, probabilities = posterior.evaluate(packed, *self, list(counts))
        return Evaluation(max(0.0, -log_q / math.log(2)), shares, probabilities)

    def best_depth(self, evaluation: Evaluation) -> int:
        return self.shallowest + int(np.argmax(evaluation.depth_posterior))


def _checked_alphabet(profile: Profile) -> int:
    alphabet = profile.distinct + profile.unseen
    if profile.tokens > MAX_TOKENS or alphabet > MAX_ALPHABET:
        raise LimitError("the LSA is limited to 2^48 tokens and 2^32 symbols")
    return alphabet


def depth_bits(profile: Profile, depths: Iterable[int]) -> NDArray[np.float64]:
    """The codelength of a sequence with this profile at each single depth."""
    alphabet, packed = _checked_alphabet(profile), pack_profile(profile)
    checked = [in_range("a depth", depth, 0, MAX_DEPTH) for depth in depths]
    return np.array([Mixture(alphabet, depth, depth).evaluate(packed).bits for depth in checked])


def profile_bits(spec: str, profile: Profile) -> float:
    return Mixture.for_profile(spec, profile).evaluate(pack_profile(profile)).bits


def profile_weights(spec: str, profile: Profile) -> list[float]:
    """For one unseen symbol, and then for one with each of the profile's counts."""
    counts = [0, *profile.counts.tolist()]
    return Mixture.for_profile(spec, profile).evaluate(pack_profile(profile), counts).probabilities


def new_learner(settings: Settings, _rule: Rule | None) -> CountingLearner:
    """A chain has no formula, so there the refreshed weights are the model."""
    return CountingLearner(settings) if settings.contexts == "chain" else ExactLsa(settings)


class ExactLsa(CountingLearner):
    """The LSA at order 0 or in a partition, where each table's codelength has a formula."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._mixture = Mixture(self.alphabet, *depth_range(settings.predictor, self.alphabet))
        # By packed profile, for the tables as training left them, which every text comes back to.
        self._known_bits: dict[bytes, float] = {}
        self._known_probabilities: dict[bytes, dict[int, float]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_known_bits": {}, "_known_probabilities": {}}

    # These go by the exact probabilities, and not the refreshed weights.
    draw, charge_parts = Learner.draw, Learner.charge_parts
    surprisal_of_parts = Learner.surprisal_of_parts

    def _evaluate(self, counts: Iterable[int] = ()) -> Evaluation:
        """For the table that applies now."""
        packed = self._engine.tables.packed_profile(self._engine.table)
        return self._mixture.evaluate(packed, counts)

    def prob(self, token: int) -> float:
        count = array("Q", [0])
        self._engine.counts(memoryview(array("I", [token])), memoryview(count))
        return self._evaluate(count).probabilities[0]

    def _probabilities(self, ids: Ids) -> NDArray[np.float64]:
        counts = np.empty(ids.size, np.uint64)
        self._engine.counts(ids, counts)
        distinct, places = np.unique(counts, return_inverse=True)
        return np.array(self._evaluate(distinct.tolist()).probabilities)[places]

    def surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        if frozen:
            return np.abs(np.log2(self._frozen_probabilities(ids)))
        bits = np.empty(ids.size)
        n_exact = ids.size if exact else min(max(_ALWAYS_EXACT - self.tokens, 0), ids.size)
        for place, token in enumerate(ids[:n_exact]):
            bits[place] = abs(math.log2(self.prob(token)))
            self.repeat(token, 1)
        bits[n_exact:] = super().surprisal(ids[n_exact:], frozen, exact)
        return bits

    def _frozen_probabilities(self, ids: Ids) -> NDArray[np.float64]:
        tables, counts = np.empty(ids.size, np.uint32), np.empty(ids.size, np.uint64)
        for part in chunks(ids.size):
            self._engine.look_up(ids[part], tables[part], counts[part])
        levels, ranks = np.unique(counts, return_inverse=True)
        pairs, places = np.unique(tables * np.int64(levels.size) + ranks, return_inverse=True)
        found, known, previous = [], {0: 0.0}, None
        for table, rank in zip(
            *(part.tolist() for part in divmod(pairs, levels.size)), strict=True
        ):
            if table != previous:
                packed, previous = self._engine.tables.packed_profile(table), table
                known = self._recall(self._known_probabilities, self._by_count, packed)
            found.append(known[int(levels[rank])])
        return np.array(found)[places]

    def _by_count(self, packed: bytes) -> dict[int, float]:
        counts = [0, *np.frombuffer(packed, COUNT_CLASS)["count"].tolist()]
        return dict(zip(counts, self._mixture.evaluate(packed, counts).probabilities, strict=True))

    def _recall(
        self, known: dict[bytes, Answer], find: Callable[[bytes], Answer], packed: bytes
    ) -> Answer:
        if packed not in known:
            if len(known) > len(self._engine.tables):  # so some are of tables that have changed
                known.clear()
            known[packed] = find(packed)
        return known[packed]

    def charge(self, ids: Ids, frozen: bool, notes: Notes | None) -> float:
        """The notes are the profile that each table had before the text came to it."""
        if frozen:
            return float(self.surprisal(ids, frozen, True).sum())
        if notes is None:
            self.learn(ids)
        else:
            for part in chunks(ids.size):
                self._engine.count_noting(ids[part], notes)
        return 0.0

    def deferred_bits(self, notes: Notes | None) -> float:
        before, after = Counter((notes or {}).values()), self._profiles(notes)
        return math.fsum(n * self._bits(packed) for packed, n in after.items()) - math.fsum(
            n * self._recall(self._known_bits, self._bits, packed) for packed, n in before.items()
        )

    def _bits(self, packed: bytes) -> float:
        return self._mixture.evaluate(packed).bits

    def details(self, bits: float | None) -> dict[str, float]:
        if self.order:
            return super().details(bits)
        return {"best_depth": self._mixture.best_depth(self._evaluate())}

    def _table_facts(self, packed: bytes) -> dict[str, int]:
        best_depth = self._mixture.best_depth(self._mixture.evaluate(packed))
        return {**super()._table_facts(packed), "best_depth": best_depth}

    def depth_posterior(self) -> dict[int, float] | None:
        if self.order:
            return None
        return dict(enumerate(self._evaluate().depth_posterior, self._mixture.shallowest))
