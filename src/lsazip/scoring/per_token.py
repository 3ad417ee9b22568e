"""Where the bits go: the cost of every token of a text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.rows import Row
from lsazip.scoring.scores import Scores, different, is_among
from lsazip.scoring.terms import Terms
from lsazip.shown import Shown
from lsazip.text.batches import Batch
from lsazip.tokenizers.arrays import NO_IDS, Ids, Places
from lsazip.tokenizers.tokenizer import Tokenizer

PASSAGE_TOKENS = 600
_PART_TOKENS = 1 << 16


class Passage(NamedTuple):
    """A stretch of the text: each token as written, with the white space that follows it."""

    position: int
    pieces: list[str]


@dataclass(frozen=True, eq=False)
class PerToken(Shown):
    """One entry for each token. `bits` plus the model's header add up to the total."""

    ids: Ids
    offsets: Places  # in bytes, in the decompressed file
    bits: NDArray[np.float64]
    vocabulary: Tokenizer
    passage: Passage
    trained_types: Ids  # ascending

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def types(self) -> Ids:
        """The different ids, ascending."""
        return np.sort(different(self.ids))

    def parts(self) -> Iterator[slice]:
        """The positions in stretches, so that no temporary array is as long as the text."""
        starts = range(0, len(self), _PART_TOKENS)
        return (slice(start, min(start + _PART_TOKENS, len(self))) for start in starts)

    def type_of(self, part: slice) -> Places:
        """Each token's index in `types`."""
        ids, is_dense = self.ids[part], int(self.types[-1]) == len(self.types) - 1
        return ids.astype(np.int64) if is_dense else np.searchsorted(self.types, ids)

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


def _largest(values: NDArray[np.float64], count: int) -> list[int]:
    """The indexes of the `count` largest values, largest and then earliest first."""
    count = min(count, len(values))
    if count < 1:
        return []
    candidates = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return [int(i) for i in candidates[np.argsort(-values[candidates], kind="stable")[:count]]]


class Recording:
    """Keeps what `PerToken` needs of the batches of a reader that locates."""

    def __init__(self, vocabulary: Tokenizer) -> None:
        self.vocabulary, self._length = vocabulary, 0
        self._offsets = bytearray()  # it grows without a second copy
        self._passages: list[Passage] = []

    def keep(self, batch: Batch) -> Batch:
        assert batch.offsets is not None
        self._offsets += batch.offsets.data
        if len(batch.ids):
            self._passages.append(self._middle(batch))
        self._length += len(batch.ids)
        return batch

    def with_bits(self, scores: Scores, terms: Terms) -> PerToken | None:
        if scores.token_bits is None:
            return None
        return PerToken(
            scores.token_bits.ids,
            np.frombuffer(self._offsets, np.int64),
            scores.token_bits.bits,
            self.vocabulary,
            self._passages[(len(self._passages) - 1) // 2],
            terms.training.types if terms.training else NO_IDS,
        )

    def _middle(self, batch: Batch) -> Passage:
        size, vocabulary = len(batch.ids), self.vocabulary
        first = max(0, (size - PASSAGE_TOKENS) // 2)
        end = min(size, first + PASSAGE_TOKENS)
        if batch.text is None or batch.starts is None:
            gap = " " if vocabulary.reads == "ids" else ""
            pieces = [vocabulary.text(id) + gap for id in batch.ids[first:end].tolist()]
        else:
            bounds = [*batch.starts[first : end + 1].tolist(), len(batch.text)][: end - first + 1]
            pieces = [batch.text[start:stop] for start, stop in pairwise(bounds)]
        return Passage(self._length + first, pieces)
