"""One model on one text: its rows, and what else is asked for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lsazip._core.tokenize.id_counter import IdCounter
from lsazip.models.meter import MeterOptions, TokenBits
from lsazip.models.model import Model, perplexity
from lsazip.models.unpaid import PARTS
from lsazip.profile import Profile
from lsazip.rows import Row
from lsazip.scoring.charging import Charged, charged
from lsazip.text.batches import BATCH_TOKENS, Batch
from lsazip.tokenizers.arrays import Ids, Places, is_among
from lsazip.tokenizers.tokenizer import END

_CURVE_STOPS = frozenset(step * 10**power for power in range(2, 13) for step in (1, 2, 5))
_FROZEN_STOPS = frozenset(round(10 ** (step / 10)) for step in range(10, 121))


class Placed(NamedTuple):
    """Tokens in their text. Token i starts at the byte `bounds[i]`, and the last bound ends it."""

    data: bytes
    ids: Ids
    bounds: Places

    def head(self, size: int) -> Placed:
        bounds = self.bounds[: size + 1]
        return Placed(self.data[: bounds[-1]], self.ids[:size], bounds)


class SideInfoBits(NamedTuple):
    """What lies between the codelength of some tokens and that of the bytes that they stand for."""

    size: int  # in bytes
    id_bits: float  # spent on picking the ids of new words, which their spelling makes idle
    spelling_bits: float
    layout_bits: float

    def add_to(self, row: Row) -> None:
        parts = {name: row.pop(name, 0.0) + getattr(self, name) for name in PARTS}
        whole = row["bits"] - parts["id_bits"] + parts["spelling_bits"] + parts["layout_bits"]
        row |= {"bytes": self.size, **parts, "text_bits": whole, "bits_per_byte": whole / self.size}


class Training(NamedTuple):
    name: str | None  # None, with no ids, for a model that cannot be trained
    ids: Ids
    types: Ids  # the different ids, ascending
    size: int | None = None  # the one of --train-sizes that it belongs to
    primer: Placed | None = None  # the start of its text, for figures per byte


class RunConfig(NamedTuple):
    """What is the same for all the models under one tokenizer and after one training."""

    reading: int  # which of the run's tokenizers
    tokenizer: str
    lowercase: bool
    unknown: int | None  # the tokenizer's id for what it does not know
    has_records: bool
    prefixes: tuple[int, ...]  # ascending; none means the whole text
    frozen: bool
    is_closed: bool  # whether the alphabet is the training vocabulary and the unknown word
    hides_ends: bool = False  # whether per-token rows count the ends of records as layout
    training: Training | None = None


class ModelTrial(NamedTuple):
    """It is plain data, which can go to a worker."""

    name: str
    model: Model
    config: RunConfig
    frozen: bool
    coded: bool = False

    def label(self, rows: list[Row], file: str, encoding: str | None) -> list[Row]:
        """`rows` with the columns that say what was measured."""
        model, config = self.model, self.config
        head = {"file": file, "predictor": self.name, "order": model.order}
        head |= {"contexts": model.contexts, "alphabet": model.alphabet}
        tail: Row = {"unit": "bits", "tokenizer": config.tokenizer, "lowercase": config.lowercase}
        tail["encoding"] = encoding
        if training := config.training:
            tail |= {"train": training.name, "train_tokens": len(training.ids)}
        if training or config.frozen:
            tail["frozen"] = self.frozen
        if training and training.size:
            tail["train_size"] = training.size
        return [head | row | tail for row in rows]


class TrialInput(NamedTuple):
    batches: Iterable[Batch]
    side_info: Sequence[SideInfoBits] = ()  # one for each prefix, for figures per byte


class Extras(NamedTuple):
    """What is wanted of a text beside its rows."""

    curve: bool = False
    states: bool = False
    per_token: bool = False
    exact: bool = False


@dataclass
class TrialResult:
    rows: list[Row] = field(default_factory=list)  # one for each prefix
    curve: list[Row] = field(default_factory=list)  # those, and any others for a plot
    posteriors: dict[int, dict[int, float]] = field(default_factory=dict)  # by prefix length
    states: list[Row] = field(default_factory=list)
    token_bits: TokenBits | None = None


def run_trial(trial: ModelTrial, text: TrialInput, extras: Extras) -> TrialResult:
    model, config, result, counter = trial.model, trial.config, TrialResult(), IdCounter()
    meter = model.meter(MeterOptions(trial.frozen, trial.coded, extras.per_token, extras.exact))
    parts: Iterable[Charged] = (
        Charged(batch.ids, np.empty((0, len(batch.ids)))) for batch in text.batches
    )
    if model.reads_text:
        how = {"records": config.has_records, "per_byte": bool(text.side_info)}
        parts = charged(model, text.batches, adapt=not trial.frozen, **how)
    stops = set(config.prefixes)
    if extras.curve and len(stops) < 2:
        stops |= _FROZEN_STOPS if config.frozen else _CURVE_STOPS
    for (ids, costs), length, is_last in _chunks(parts, stops):
        counter.add(ids)
        meter.feed(ids, costs)
        if not (is_last or length in stops):
            continue
        ends_prefix = is_last or length in config.prefixes
        row = _row(counter, meter.figures(ends_prefix), config)
        if ends_prefix:
            result.rows.append(row)
        if extras.curve:
            result.curve.append(row)
            if posterior := meter.depth_posterior():
                result.posteriors[length] = posterior
    for row, side_info in zip(result.rows, text.side_info, strict=bool(text.side_info)):
        side_info.add_to(row)
    result.states = meter.states() if extras.states else []
    result.token_bits = meter.token_bits() if extras.per_token else None
    return result


def _chunks(parts: Iterable[Charged], stops: set[int]) -> Iterator[tuple[Charged, int, bool]]:
    """The tokens, cut at each of `stops`, with the length so far and whether the text has ended."""
    ahead, length = sorted(stops, reverse=True), 0
    filled = (part for part in parts if len(part.ids))
    rest = next(filled, None)
    while rest is not None:
        ids, costs = rest
        size = min(len(ids), BATCH_TOKENS, ahead[-1] - length if ahead else len(ids))
        rest = Charged(ids[size:], costs[:, size:]) if size < len(ids) else next(filled, None)
        if (length := length + size) in stops:
            ahead.pop()
        yield Charged(ids[:size], costs[:, :size]), length, rest is None


def _row(counter: IdCounter, figures: Row, config: RunConfig) -> Row:
    """A model's `figures`, set against the counts of the tokens so far."""
    types, counts = counter.totals()
    profile = Profile.from_counts(counts)
    per_token = figures["bits"] / profile.tokens
    row: Row = {
        "tokens": profile.tokens,
        "distinct": profile.distinct,
        "entropy": profile.entropy,
        "bits": figures["bits"],
        "bits_per_token": per_token,
        "redundancy": per_token - profile.entropy,
        **figures,
    }
    if config.has_records:
        row["records"] = int(counts[types == END].sum())
    if config.unknown is not None:
        row["unknown_share"] = int(counts[types == config.unknown].sum()) / profile.tokens
    if (training := config.training) and training.name is not None:
        unseen = int(counts[~is_among(types, training.types)].sum())
        return row | held_out_columns(per_token, unseen / profile.tokens)
    return row | held_out_columns(per_token, None) if training or config.frozen else row


def held_out_columns(bits_per_token: float, unseen_share: float | None) -> Row:
    return {
        "cross_entropy": bits_per_token,
        "perplexity": perplexity(bits_per_token, 1),
        "unseen_share": unseen_share,
    }
