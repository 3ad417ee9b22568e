"""What a scorer returns, and the parts of it that every scorer finds in the same way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.tokenize.id_counter import IdCounter
from lsazip.profile import Profile
from lsazip.rows import Row
from lsazip.scoring.terms import Terms
from lsazip.text.batches import BATCH_TOKENS, Batch
from lsazip.text.vocabulary import Ids

_CURVE_STOPS = frozenset(step * 10**power for power in range(2, 13) for step in (1, 2, 5))


class Extras(NamedTuple):
    """What is wanted of a text beside its rows."""

    curve: bool = False
    states: bool = False
    token_bits: bool = False
    exact: bool = False


class Stretch(NamedTuple):
    """Consecutive tokens, after which a row may be due."""

    ids: Ids
    end: int  # the length of the text so far
    ends_prefix: bool
    needs_row: bool  # for a prefix, or for the curve alone


class TokenBits(NamedTuple):
    ids: Ids
    bits: NDArray[np.float64]


@dataclass
class Scores:
    """What one predictor did on one text."""

    rows: list[Row] = field(default_factory=list)  # one for each prefix
    curve: list[Row] = field(default_factory=list)  # those, and any others for a plot
    posteriors: dict[int, dict[int, float]] = field(default_factory=dict)  # by prefix length
    states: list[Row] = field(default_factory=list)
    token_bits: TokenBits | None = None

    def add(self, row: Row, stretch: Stretch, extras: Extras) -> None:
        if stretch.ends_prefix:
            self.rows.append(row)
        if extras.curve:
            self.curve.append(row)


def stretches(batches: Iterable[Batch], terms: Terms, extras: Extras) -> Iterator[Stretch]:
    """The ids of a text, cut wherever a row is due. The end of the text ends a prefix."""
    prefixes = set(terms.prefixes)
    stops = prefixes | _CURVE_STOPS if extras.curve and len(prefixes) < 2 else prefixes
    ahead, end = sorted(stops, reverse=True), 0
    parts = (
        batch.ids[start : start + BATCH_TOKENS]
        for batch in batches
        for start in range(0, len(batch.ids), BATCH_TOKENS)
    )
    rest = next(parts, None)
    while rest is not None:
        size = min(len(rest), ahead[-1] - end) if ahead else len(rest)
        ids, end = rest[:size], end + size
        rest = rest[size:] if size < len(rest) else next(parts, None)
        if end in stops:
            ahead.pop()
        yield Stretch(ids, end, rest is None or end in prefixes, rest is None or end in stops)


class RowMaker:
    """Counts the tokens of a text so far, to set a codelength against them."""

    def __init__(self, terms: Terms) -> None:
        self._terms, self._counter = terms, IdCounter()

    def count(self, ids: Ids) -> None:
        self._counter.add(ids)

    def row(self, bits: float, details: Row) -> Row:
        types, counts = self._counter.totals()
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
        if (unknown := self._terms.unknown) is not None:
            row["unknown_share"] = int(counts[types == unknown].sum()) / profile.tokens
        if training := self._terms.training:
            unseen = counts[~is_among(types, training.types)].sum()
            row |= held_out_columns(per_token, int(unseen) / profile.tokens)
        return row


def held_out_columns(bits_per_token: float, unseen_share: float) -> Row:
    return {
        "cross_entropy": bits_per_token,
        "perplexity": 2**bits_per_token if bits_per_token < 1024 else float("inf"),
        "unseen_share": unseen_share,
    }


def is_among(ids: Ids, ascending: Ids) -> NDArray[np.bool_]:
    """As `np.isin`, but a long `ascending` costs a short text almost nothing."""
    return np.searchsorted(ascending, ids) < np.searchsorted(ascending, ids, "right")
