"""The predictors that are a rule and a context scheme."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lsazip._core.coding.forest import Forest
from lsazip._core.counting.engine import Engine
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.errors import LimitError
from lsazip.predictors import rule as python_rules
from lsazip.predictors.frozen.engines import chunks, follows_schedule, new_engine
from lsazip.predictors.frozen.token_stream import TokenStream
from lsazip.predictors.frozen.top_list import list_bits, most_frequent
from lsazip.predictors.ids import Ids, unseen_id
from lsazip.predictors.learner import MAX_TOKENS, CompiledLearner, NextToken, Notes
from lsazip.predictors.packing import unpack_profile
from lsazip.predictors.settings import Settings

_ROOT, _SHARED = 0, 2  # as in the core's tables


class CountingLearner(CompiledLearner):
    _engine: Engine

    def __init__(self, settings: Settings, rule: python_rules.Rule | None = None) -> None:
        super().__init__(settings)
        self.order, self.contexts = settings.order, settings.contexts
        self._weigh = None if rule is None else partial(python_rules.weigh, rule)
        self._scheduled = follows_schedule(settings, self._weigh)
        self._listed: list[int] = []
        self._engine = new_engine(settings, self._weigh)
        self._forest: Forest | None = None  # the coder's trees, kept from one state to the next

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_forest": None}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = copy.copy(self)
        twin._engine = copy.deepcopy(self._engine, memo)
        twin._weigh = copy.deepcopy(self._weigh, memo)
        return twin

    def mark(self) -> None:
        if self._forest is None or self._forest.tokens != self.tokens:
            self._forest = Forest(self._engine)
        self._forest.build_missed()
        self._engine.mark()

    def fit(self, ids: Ids) -> None:
        self._listed = most_frequent(ids.data, self.settings)
        self._engine = new_engine(self.settings, self._weigh, self._listed)
        self._forest, self.header_bits = None, list_bits(self.settings, self._listed)

    def prob(self, token: int) -> float:
        return self._engine.probability(token)

    def next_token(self) -> NextToken:
        seen = np.frombuffer(self._engine.tables.vocabulary(), np.uint32)[::4].copy()
        if seen.size == self.alphabet:
            return NextToken(seen, self._probabilities(seen), 0.0)
        probabilities = self._probabilities(np.append(seen, np.uint32(unseen_id(0, seen))))
        return NextToken(seen, probabilities[:-1], float(probabilities[-1]))

    def draw(self, random: np.random.Generator) -> int:
        if self._engine.rule.excludes:
            return super().draw(random)
        token, counts = self._engine.draw(random.random), np.empty(1, np.uint64)
        while token is None:
            # Try twice as many each time, since the table may lack very few.
            tried = random.integers(self.alphabet, size=counts.size, dtype=np.uint32)
            self._engine.counts(tried, counts)
            token = next(iter(tried[counts == 0].tolist()), None)
            counts = np.empty(2 * counts.size, np.uint64)
        return token

    def charge(self, ids: Ids, frozen: bool, notes: Notes | None) -> float:
        return sum(float(self.surprisal(ids[p], frozen, True).sum()) for p in chunks(ids.size))

    def skip(self, ids: Ids) -> None:
        self._engine.score(ids, np.empty(ids.size), True)

    def surprisal_of_parts(
        self, parts: Iterable[Ids], size: int, frozen: bool, exact: bool
    ) -> NDArray[np.float64]:
        chances, start = np.empty(size), 0  # on each short part, numpy would outweigh the model
        for part in parts:
            self._engine.score(part, chances[start:], frozen)
            start += len(part)
        return np.abs(np.log2(chances, out=chances), out=chances)

    def charge_parts(
        self, parts: Iterable[Ids], size: int, frozen: bool, notes: Notes | None
    ) -> float:
        return float(self.surprisal_of_parts(parts, size, frozen, True).sum())

    def learn(self, ids: Ids) -> None:
        for part in chunks(ids.size):
            if self._scheduled:
                self._engine.score(ids[part], np.empty(part.stop - part.start), False)
            else:
                self._engine.count(ids[part])

    def repeat(self, token: int, count: int) -> None:
        if count == 1:
            self._engine.update(token, self._scheduled)
        elif self.order:
            super().repeat(token, count)
        else:
            self.add_counts(np.array([token], np.uint32), np.array([count]))

    def add_counts(self, ids: Ids, counts: NDArray[np.int64]) -> None:
        """At order 0, in time that does not depend on the counts."""
        if self.order:
            super().add_counts(ids, counts)
        if self.tokens + counts.sum(dtype=float) > MAX_TOKENS:
            raise LimitError("a model's counts are limited to 2^48 in all")
        ids, repeats = ids[counts > 0], counts[counts > 0].astype(np.uint64)
        for part in chunks(ids.size):
            self._engine.count(ids[part], repeats[part])

    def _stream(self, stream: Encoder | Decoder) -> TokenStream:
        trained = (self._engine, self._forest) if self.tokens else None
        listed = self._listed if isinstance(stream, Encoder) else ()
        return TokenStream(stream, self.settings, listed=listed, weigh=self._weigh, trained=trained)

    def encode(self, ids: Ids, encoder: Encoder, drain: Callable[[], None]) -> None:
        self._stream(encoder).encode(ids.data, drain)

    def decode(self, decoder: Decoder, count: int) -> Ids:
        return np.frombuffer(self._stream(decoder).decode(count, lambda: None), np.uint32)

    @property
    def _is_partition(self) -> bool:
        return self.contexts not in (None, "chain")

    def _profiles(self, indexes: Iterable[int] | None = None) -> Counter[bytes]:
        """How many of these tables, or of all that predict, have each packed profile. No chains."""
        tables = self._engine.tables
        if indexes is None:
            indexes = range(_ROOT + 1, len(tables)) if self.order else [_ROOT]
        profiles = Counter(tables.packed_profile(index) for index in indexes)
        del profiles[b""]
        return profiles

    def details(self, bits: float | None) -> dict[str, float]:
        transitions = self.tokens - self.order
        if not self._is_partition or bits is None or transitions <= 0:
            return {}
        profiles = (
            (unpack_profile(packed, self.alphabet), repeats)
            for packed, repeats in self._profiles().items()
        )
        entropy = sum(repeats * profile.tokens * profile.entropy for profile, repeats in profiles)
        shared = unpack_profile(self._engine.tables.packed_profile(_SHARED), self.alphabet)
        # A token with too short a history has a table to itself, where it costs log2 d.
        return {
            "bits_per_transition": float(bits - self.order * np.log2(self.alphabet)) / transitions,
            "conditional_entropy": entropy / transitions,
            "state_coverage": 1 - shared.tokens / transitions,
        }

    def partition(self) -> list[dict[str, Any]]:
        if not self._is_partition:
            return super().partition()
        facts: dict[bytes, dict[str, int]] = {}
        rows = []
        for table, history in enumerate(self._engine.scheme.histories()):
            if history is not None and len(history) != self.order:
                continue
            if packed := self._engine.tables.packed_profile(table):
                if packed not in facts:
                    facts[packed] = self._table_facts(packed)
                rows.append({"state": history, **facts[packed]})
        return sorted(rows, key=lambda row: row["count"] or 0, reverse=True)

    def _table_facts(self, packed: bytes) -> dict[str, int]:
        profile = unpack_profile(packed, self.alphabet)
        return {"count": profile.tokens, "distinct": profile.distinct}
