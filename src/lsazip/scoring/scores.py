"""What a scorer returns, and the parts of it that every scorer finds in the same way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip._core.tokenize.id_counter import IdCounter
from lsazip.ngrams.scores import perplexity
from lsazip.profile import Profile
from lsazip.rows import Row
from lsazip.scoring.terms import Terms
from lsazip.text.batches import BATCH_TOKENS, Batch
from lsazip.tokenizers.arrays import Ids

_CURVE_STOPS = frozenset(step * 10**power for power in range(2, 13) for step in (1, 2, 5))
_FROZEN_STOPS = frozenset(round(10 ** (step / 10)) for step in range(10, 121))


class Rest(NamedTuple):
    """What lies between the codelength of some tokens and that of the bytes that they stand for."""

    size: int  # in bytes
    id_bits: float = 0.0  # spent on picking the ids of new words, which their spelling makes idle
    spelling_bits: float = 0.0
    layout_bits: float = 0.0


class Extras(NamedTuple):
    """What is wanted of a text beside its rows."""

    curve: bool = False
    states: bool = False
    token_bits: bool = False
    exact: bool = False
    rests: tuple[Rest, ...] = ()  # one for each prefix, for figures per byte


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

    def add_rests(self, rests: Sequence[Rest]) -> None:
        for row, (size, id_bits, spelling, layout) in zip(self.rows, rests, strict=bool(rests)):
            whole = row["bits"] - id_bits + spelling + layout
            row |= {"bytes": size, "id_bits": id_bits, "spelling_bits": spelling}
            row |= {"layout_bits": layout, "text_bits": whole, "bits_per_byte": whole / size}


def stretches(batches: Iterable[Batch], terms: Terms, extras: Extras) -> Iterator[Stretch]:
    """The ids of a text, cut wherever a row is due. The end of the text ends a prefix."""
    prefixes = set(terms.prefixes)
    for_curve = _FROZEN_STOPS if terms.training and terms.training.frozen else _CURVE_STOPS
    stops = prefixes | for_curve if extras.curve and len(prefixes) < 2 else prefixes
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
        if self._terms.end is not None:
            row["records"] = int(counts[types == self._terms.end].sum())
        if (unknown := self._terms.unknown) is not None:
            row["unknown_share"] = int(counts[types == unknown].sum()) / profile.tokens
        if training := self._terms.training:
            unseen = int(counts[~is_among(types, training.types)].sum()) / profile.tokens
            row |= held_out_columns(per_token, None if training.name is None else unseen)
        return row


def held_out_columns(bits_per_token: float, unseen_share: float | None) -> Row:
    return {
        "cross_entropy": bits_per_token,
        "perplexity": perplexity(bits_per_token, 1),
        "unseen_share": unseen_share,
    }


def different(ids: Ids) -> Ids:
    """By first appearance."""
    counter = IdCounter()
    for start in range(0, len(ids), BATCH_TOKENS):
        counter.add(ids[start : start + BATCH_TOKENS])
    return counter.totals()[0]


def is_among(ids: Ids, ascending: Ids) -> NDArray[np.bool_]:
    """As `np.isin`, but a long `ascending` costs a short text almost nothing."""
    return np.searchsorted(ascending, ids) < np.searchsorted(ascending, ids, "right")
