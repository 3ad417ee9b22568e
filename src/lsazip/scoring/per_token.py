"""Where the bits go: the cost of every token of a text."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.models.numbering import UNKNOWN_ID
from lsazip.profile import Floats
from lsazip.rows import Row
from lsazip.scoring.documents import Document
from lsazip.scoring.inputs import trial_input
from lsazip.scoring.trial import Extras, ModelTrial, TrialResult, run_trial
from lsazip.shown import Shown
from lsazip.text.batches import Batch
from lsazip.tokenizers.arrays import NO_IDS, Ids, Places, distinct, is_among
from lsazip.tokenizers.tokenizer import END, Ended, Tokenizer

PASSAGE_TOKENS = 600
_PART_TOKENS = 1 << 16


class Excerpt(NamedTuple):
    """A stretch of the text: each token as written, with the white space that follows it."""

    position: int
    pieces: list[str]


@dataclass(frozen=True, eq=False)
class PerToken(Shown):
    """An entry for each token. `bits`, `layout_bits` and any header add up to the total."""

    ids: Ids
    bits: Floats
    layout_bits: Floats
    offsets: Places  # in bytes, in the decompressed file
    record_numbers: Places  # of each record, if the text is read as records
    vocabulary: Tokenizer
    passage: Excerpt
    trained_types: Ids  # ascending

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def types(self) -> Ids:
        """The different ids, ascending."""
        return distinct(self.ids)

    def parts(self) -> Iterator[slice]:
        """The positions in stretches, so that no temporary array is as long as the text."""
        starts = range(0, len(self), _PART_TOKENS)
        return (slice(start, min(start + _PART_TOKENS, len(self))) for start in starts)

    def columns(self, part: slice) -> dict[str, NDArray[Any]]:
        """The per-token table, or a part of it, with ids for the tokens."""
        whole: Row = {"offset": self.offsets, "token": self.ids, "new": self.new, "bits": self.bits}
        whole |= {"layout_bits": self.layout_bits, "record": self.records}
        positions = np.arange(*part.indices(len(self)))
        return {"position": positions, **{name: column[part] for name, column in whole.items()}}

    def type_of(self, part: slice) -> Places:
        """Each token's index in `types`."""
        ids, last = self.ids[part], len(self.types) - 1
        if self.types[max(last - 1, 0)] == last - 1:  # all but the last, such as END, are dense
            return ids.clip(0, last).astype(np.int64)
        return np.searchsorted(self.types, ids)

    @cached_property
    def records(self) -> Places:
        """The number of each token's record. A text that is not read as records is record 1."""
        if not len(self.record_numbers):
            return np.broadcast_to(np.int64(1), len(self))
        ends = np.flatnonzero(self.ids[:-1] == END) + 1
        return self.record_numbers[: len(ends) + 1].repeat(np.diff([0, *ends, len(self)]))

    @cached_property
    def new(self) -> NDArray[np.bool_]:
        """Whether each token is the first of its type, also counting any training text."""
        seen, new = is_among(self.types, self.trained_types), np.zeros(len(self), bool)
        for part in self.parts():
            types = self.type_of(part)
            places = np.flatnonzero(~seen[types])
            added, first = np.unique(types[places], return_index=True)
            seen[added] = new[part][places[first]] = True
        return new

    @cached_property
    def unseen(self) -> NDArray[np.bool_]:
        """Whether each token is of a type that the training text lacks."""
        lacking = ~is_among(self.types, self.trained_types)
        return np.concatenate([lacking[self.type_of(part)] for part in self.parts()])

    def share_of(self, tokens: NDArray[np.bool_]) -> float:
        """The share of the bits that these `tokens` take."""
        total = float(self.bits.sum())
        return float(self.bits[tokens].sum()) / total if total else 0.0

    def shares(self) -> Row:
        shares = {"first_occurrence_share": self.share_of(self.new)}
        if len(self.trained_types):
            shares["unseen_bits_share"] = self.share_of(self.unseen)
        return shares

    def costliest(self, count: int = 10) -> list[Row]:
        """The `count` single tokens that cost most."""
        best = [part.start + i for part in self.parts() for i in _largest(self.bits[part], count)]
        return [
            {
                "position": position,
                "offset": int(self.offsets[position]),
                "token": self.vocabulary.text(int(self.ids[position])),
                "new": bool(self.new[position]),
                "bits": float(self.bits[position]),
            }
            for position in (best[i] for i in _largest(self.bits[best], count))
        ]

    def costliest_types(self, count: int = 10) -> list[Row]:
        """The `count` types that cost most over all their occurrences."""
        counts, bits = np.zeros(len(self.types), np.int64), np.zeros(len(self.types))
        for part in self.parts():
            types = self.type_of(part)
            np.add.at(counts, types, 1)
            np.add.at(bits, types, self.bits[part])
        total = float(bits.sum()) or 1.0
        return [
            {
                "token": self.vocabulary.text(int(self.types[index])),
                "count": int(counts[index]),
                "bits": float(bits[index]),
                "bits_per_token": float(bits[index] / counts[index]),
                "share": float(bits[index]) / total,
            }
            for index in _largest(bits, count)
        ]


def _largest(values: Floats, count: int) -> list[int]:
    """The indexes of the `count` largest values, largest and then earliest first."""
    count = min(count, len(values))
    if count < 1:
        return []
    candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return [int(i) for i in candidates[np.argsort(-values[candidates], kind="stable")[:count]]]


def run_in_detail(
    trial: ModelTrial, document: Document, extras: Extras
) -> tuple[TrialResult, PerToken | None]:
    """As `run_trial`, here, where the tokens can be spelled. Per token, it needs their places."""
    tokenizer, training = document.reader.tokenizer, trial.config.training
    tokenizer = Ended(tokenizer) if trial.config.has_records else tokenizer
    offsets, numbers = bytearray(), array("q")  # they grow without a second copy
    excerpts: list[Excerpt] = []

    def kept(batch: Batch) -> Batch:
        assert batch.offsets is not None
        if len(batch.ids):
            excerpt = _middle(batch, len(offsets) // 8, tokenizer)
            if excerpts and len(excerpts[-1].pieces) + len(batch.ids) <= PASSAGE_TOKENS:
                excerpts[-1].pieces.extend(excerpt.pieces)  # a short text is shown whole
            else:
                excerpts.append(excerpt)
        offsets.extend(batch.offsets.data)
        numbers.extend(batch.numbers)
        return batch

    if extras.per_token:
        batches = map(kept, document.batches)
        document = document._replace(batches=list(batches) if document.original else batches)
    result = run_trial(trial, trial_input(trial, document), extras)
    for row in result.states:  # the shared state is None
        words = ("<unk>" if id == UNKNOWN_ID else tokenizer.text(id) for id in row["state"] or ())
        row["state"] = row["state"] and list(words)
    if result.token_bits is None:
        return result, None
    costs = PerToken(
        *result.token_bits,
        np.frombuffer(offsets, np.int64),
        np.frombuffer(numbers, np.int64),
        tokenizer,
        excerpts[(len(excerpts) - 1) // 2],
        training.types if training else NO_IDS,
    )
    return result, _without_ends(costs) if trial.config.hides_ends else costs


def _without_ends(costs: PerToken) -> PerToken:
    """The end of a record becomes layout of the token before it."""
    is_kept = costs.ids != END
    if is_kept.all() or not is_kept.any():
        return costs
    owners = np.maximum(is_kept.cumsum() - 1, 0)
    layout_bits: Any = np.bincount(owners, costs.layout_bits + np.where(is_kept, 0, costs.bits))
    first, pieces = costs.passage
    shown = groupby(zip(owners[first:].tolist(), pieces, strict=False), lambda pair: pair[0])
    passage = Excerpt(int(owners[first]), ["".join(x for _, x in group) for _, group in shown])
    columns = costs.ids[is_kept], costs.bits[is_kept], layout_bits, costs.offsets[is_kept]
    return PerToken(*columns, np.empty(0, np.int64), costs.vocabulary, passage, costs.trained_types)


def _middle(batch: Batch, position: int, tokenizer: Tokenizer) -> Excerpt:
    first = max(0, (len(batch.ids) - PASSAGE_TOKENS) // 2)
    end = min(len(batch.ids), first + PASSAGE_TOKENS)
    if batch.text is None or batch.starts is None:
        gap = " " * (tokenizer.reads == "ids")
        pieces = [tokenizer.text(id) + gap for id in batch.ids[first:end].tolist()]
    else:
        bounds = [*batch.starts[first : end + 1].tolist(), len(batch.text)][: end - first + 1]
        pieces = [batch.text[start:stop] for start, stop in pairwise(bounds)]
    return Excerpt(position + first, pieces)
