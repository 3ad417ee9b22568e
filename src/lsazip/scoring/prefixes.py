"""Runs one model over one text, and takes its score at each prefix."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import lsazip
from lsazip._core.tokenize.id_counter import IdCounter
from lsazip.errors import InputError, LimitError
from lsazip.profile import Profile
from lsazip.text.batches import BATCH_TOKENS, join_ids
from lsazip.text.reading import NoTextError
from lsazip.text.vocabulary import Ids

if TYPE_CHECKING:
    from lsazip import Meter, Predictor, Rule

Row: TypeAlias = dict[str, Any]

MAX_PREFIXES = 10_000
_CURVE_STOPS = frozenset(step * 10**power for power in range(2, 13) for step in (1, 2, 5))


@dataclass
class Scores:
    """What one model did on one text."""

    rows: list[Row] = field(default_factory=list)  # one for each prefix
    curve: list[Row] = field(default_factory=list)  # those, and any others for a plot
    posteriors: dict[int, dict[int, float]] = field(default_factory=dict)  # by prefix length
    states: list[Row] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Scorer:
    """A model and how to score it. It holds data only, so it can go to another machine."""

    predictor: str | Rule
    alphabet: int
    order: int | None = None
    contexts: str | None = None
    prefixes: tuple[int, ...] = ()  # ascending; none means the whole text
    coded: bool = False
    train: Ids | None = None
    frozen: bool = False

    def untrained(self) -> Predictor:
        return lsazip.predictor(self.predictor, self.alphabet, self.order, self.contexts)

    @cached_property
    def model(self) -> Predictor:
        model = self.untrained()
        return model if self.train is None else model.extend(self.train)

    @cached_property
    def trained_types(self) -> Ids:
        return np.unique(self.train) if self.train is not None else np.empty(0, np.uint32)

    def score(self, batches: Iterable[Ids], *, curve: bool = False, states: bool = False) -> Scores:
        """Score a text of at least one token. Only two-pass and coded runs keep its ids."""
        return self._score(self._new_meter(), batches, curve, states)

    def score_each(self, texts: Iterable[tuple[Ids, bool]]) -> list[Scores]:
        """Score each text, with a curve or without, from the same start."""
        order = self.model.order
        if not (self.frozen and order and self.train is not None and len(self.train) >= order):
            return [self.score(in_batches(ids), curve=curve) for ids, curve in texts]
        # Frozen counts never change, so one copy serves every text once its context is put back.
        meter, scores = lsazip.Meter(self.model, frozen=True), []
        for ids, curve in texts:
            scores.append(self._score(meter, in_batches(ids), curve, states=False))
            meter.feed(self.train[-order:])
        return scores

    def _new_meter(self) -> Meter | None:
        """None for a two-pass model, which is fitted to each prefix."""
        return lsazip.Meter(self.model, frozen=self.frozen) if self.model.fitted else None

    def _score(
        self, running: Meter | None, batches: Iterable[Ids], curve: bool, states: bool
    ) -> Scores:
        spent = running.bits if running and running.tokens else 0.0
        stops = {*self.prefixes, *(_CURVE_STOPS if curve and len(self.prefixes) < 2 else ())}
        scores, tally, kept = Scores(), IdCounter(), []
        for ids, length, is_last in _cut(batches, stops):
            tally.add(ids)
            if running is None or self.coded:
                kept.append(ids)
            if running is not None:
                running.feed(ids)
            if not (is_last or length in stops):
                continue
            meter = running or self._fitted_meter(join_ids(kept))
            row = self._row(meter.bits - spent, meter.details(), tally)
            if is_last or length in self.prefixes:
                if self.coded:
                    row["coded_bytes"] = len(lsazip.encode(join_ids(kept), self.model))
                scores.rows.append(row)
            if curve:
                scores.curve.append(row)
                if posterior := meter.depth_posterior():
                    scores.posteriors[length] = posterior
            if states and is_last:
                scores.states = meter.states()
        return scores

    def surprisal(self, ids: Ids, exact: bool = False) -> NDArray[np.float64]:
        return lsazip.surprisal(ids, self.model, exact=exact, frozen=self.frozen)

    def _fitted_meter(self, ids: Ids) -> Meter:
        meter = lsazip.Meter(self.model.copy().fit(ids))
        meter.feed(ids)
        return meter

    def _row(self, bits: float, details: Row, tally: IdCounter) -> Row:
        types, counts = tally.totals()
        profile = Profile.from_counts(counts)
        per_token = bits / profile.tokens
        row: Row = {
            "tokens": profile.tokens,
            "distinct": profile.distinct,
            "entropy": profile.entropy,
            "bits": bits,
            "bits_per_token": per_token,
            "redundancy": per_token - profile.entropy,
            **details,
        }
        if self.train is not None:
            unseen = counts[~is_among(types, self.trained_types)].sum()
            row |= held_out_columns(per_token, int(unseen) / profile.tokens)
        return row


def is_among(ids: Ids, ascending: Ids) -> NDArray[np.bool_]:
    """As `np.isin`, but a long `ascending` costs a short text almost nothing."""
    return np.searchsorted(ascending, ids) < np.searchsorted(ascending, ids, "right")


def held_out_columns(bits_per_token: float, unseen_share: float) -> Row:
    return {
        "cross_entropy": bits_per_token,
        "perplexity": 2**bits_per_token if bits_per_token < 1024 else float("inf"),
        "unseen_share": unseen_share,
    }


def checked_prefixes(prefixes: Iterable[int] | None) -> tuple[int, ...]:
    """`prefixes` in ascending order, each once."""
    lengths = tuple(sorted({operator.index(n) for n in (() if prefixes is None else prefixes)}))
    if lengths and lengths[0] < 1:
        raise ValueError(f"--prefixes must be positive, not {lengths[0]}")
    if len(lengths) > MAX_PREFIXES:
        raise LimitError(f"--prefixes is limited to {MAX_PREFIXES:,} lengths")
    return lengths


def in_batches(ids: Ids) -> Iterator[Ids]:
    return (ids[start : start + BATCH_TOKENS] for start in range(0, len(ids), BATCH_TOKENS))


def checked_batches(
    batches: Iterable[Ids], name: str, alphabet: int, limit: int | None = None
) -> Iterator[Ids]:
    """The first `limit` ids. Raises if there are none, or if one is outside the alphabet."""
    length = 0
    for ids in batches:
        ids = ids if limit is None else ids[: limit - length]
        if not len(ids):
            continue
        if (largest := int(ids.max())) >= alphabet:
            raise InputError(
                f"{name}: its tokens need an alphabet of at least {largest + 1:,}, "
                f"not {alphabet:,}: raise --alphabet"
            )
        length += len(ids)
        yield ids
        if length == limit:
            break
    if not length:
        raise NoTextError(f"{name}: is empty: it has no tokens")


def _cut(batches: Iterable[Ids], stops: Iterable[int]) -> Iterator[tuple[Ids, int, bool]]:
    """Parts that span no stop, each with the length so far and whether it ends the text."""
    ahead, length = sorted(stops, reverse=True), 0
    batches = iter(batches)
    rest = next(batches, None)
    while rest is not None:
        size = min(len(rest), ahead[-1] - length) if ahead else len(rest)
        part, length = rest[:size], length + size
        rest = rest[size:] if size < len(rest) else next(batches, None)
        if ahead and ahead[-1] == length:
            ahead.pop()
        yield part, length, rest is None
