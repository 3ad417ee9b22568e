"""The LSA's exact figures: from a profile, and as a predictor."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lsa import posterior
from lsazip.errors import LimitError
from lsazip.models.base import MAX_TOKENS, Predictor
from lsazip.models.counting import CountingPredictor
from lsazip.models.engines import chunks
from lsazip.models.ids import Ids
from lsazip.models.packing import COUNT_CLASS, pack_profile
from lsazip.models.registry import MAX_DEPTH, default_max_depth, depth_range
from lsazip.models.settings import MAX_ALPHABET, Settings, in_range
from lsazip.profile import Profile

__all__ = ["MAX_DEPTH", "Mixture", "default_max_depth", "depth_bits"]

# The refreshed weights are a bit or so off in all, which would show on a short text.
_ALWAYS_EXACT = 300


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


class ExactLsa(CountingPredictor):
    """The LSA at order 0 or in a partition, where each table's codelength has a formula."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._mixture = Mixture(self.alphabet, *depth_range(self.name, self.alphabet))

    _draw = Predictor._draw  # from the exact probabilities, and not the refreshed weights

    def _evaluate(self, counts: Iterable[int] = ()) -> Evaluation:
        """For the table that applies now."""
        packed = self._engine.tables.packed_profile(self._engine.table)
        return self._mixture.evaluate(packed, counts)

    def _prob(self, token: int) -> float:
        count = array("Q", [0])
        self._engine.counts(memoryview(array("I", [token])), memoryview(count))
        return self._evaluate(count).probabilities[0]

    def _probabilities(self, ids: Ids) -> NDArray[np.float64]:
        counts = np.empty(ids.size, np.uint64)
        self._engine.counts(ids, counts)
        distinct, places = np.unique(counts, return_inverse=True)
        return np.array(self._evaluate(distinct.tolist()).probabilities)[places]

    def _surprisal(self, ids: Ids, frozen: bool, exact: bool) -> NDArray[np.float64]:
        if frozen:
            return np.abs(np.log2(self._frozen_probabilities(ids)))
        bits = np.empty(ids.size)
        n_exact = ids.size if exact else min(max(_ALWAYS_EXACT - self.tokens, 0), ids.size)
        for place, token in enumerate(ids[:n_exact]):
            bits[place] = abs(math.log2(self._prob(token)))
            self._repeat(token, 1)
        bits[n_exact:] = super()._surprisal(ids[n_exact:], frozen, exact)
        return bits

    def _frozen_probabilities(self, ids: Ids) -> NDArray[np.float64]:
        tables, counts = np.empty(ids.size, np.uint32), np.empty(ids.size, np.uint64)
        for part in chunks(ids.size):
            self._engine.look_up(ids[part], tables[part], counts[part])
        levels, ranks = np.unique(counts, return_inverse=True)
        pairs, places = np.unique(tables * np.int64(levels.size) + ranks, return_inverse=True)
        by_profile: dict[bytes, dict[int, float]] = {}
        found, known, previous = [], {0: 0.0}, None
        for table, rank in zip(
            *(part.tolist() for part in divmod(pairs, levels.size)), strict=True
        ):
            if table != previous:
                packed, previous = self._engine.tables.packed_profile(table), table
                if packed not in by_profile:
                    by_profile[packed] = self._by_count(packed)
                known = by_profile[packed]
            found.append(known[int(levels[rank])])
        return np.array(found)[places]

    def _by_count(self, packed: bytes) -> dict[int, float]:
        counts = [0, *np.frombuffer(packed, COUNT_CLASS)["count"].tolist()]
        return dict(zip(counts, self._mixture.evaluate(packed, counts).probabilities, strict=True))

    def _charge(self, ids: Ids, frozen: bool) -> float:
        if frozen:
            return float(self._surprisal(ids, frozen, True).sum())
        self._learn(ids)
        return 0.0

    def _state_bits(self) -> float:
        profiles = self._profiles().items()
        return math.fsum(repeats * self._mixture.evaluate(key).bits for key, repeats in profiles)

    def _details(self, bits: float | None) -> dict[str, float]:
        if self.order:
            return super()._details(bits)
        return {"best_depth": self._mixture.best_depth(self._evaluate())}

    def _state_facts(self, packed: bytes) -> dict[str, int]:
        best_depth = self._mixture.best_depth(self._mixture.evaluate(packed))
        return {**super()._state_facts(packed), "best_depth": best_depth}

    def depth_posterior(self) -> dict[int, float] | None:
        if self.order:
            return None
        with self._lock:
            return dict(enumerate(self._evaluate().depth_posterior, self._mixture.shallowest))
