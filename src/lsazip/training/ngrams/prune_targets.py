"""What a model is pruned to, and the threshold that gives it."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.trie import N_CODES
from lsazip._core.ngrams.packer import DENSE, LevelPacker
from lsazip.errors import InputError
from lsazip.ngrams.arpa_format import comment_lines, escaped
from lsazip.ngrams.layout import NgramFile
from lsazip.training.ngrams.joins import Ngrams, keys_of, together
from lsazip.training.ngrams.packing import CROWDED
from lsazip.training.ngrams.storing import vocabulary_arrays
from lsazip.training.ngrams.workspace import Spool, Workspace, context_blocks

Totals = NDArray[np.float64]  # for each threshold, a sum over the n-grams that it keeps

_SHIFT = 15  # the thresholds are the floats that have no bits below this, 0.4% apart at most
_N_THRESHOLDS = 1 << 31 - _SHIFT
_ARRAY_BYTES = 256  # for the header and the padding of each array of a stored file
_NUMBER_BYTES = 10  # in an ARPA file, as in -1.2345678
_ARPA_MARGIN = 1.002  # for the few numbers that are longer


@dataclass(frozen=True)
class PruneTarget:
    size: float | None = None  # of the file, in bytes
    ngrams: float | None = None
    threshold: float | None = None
    is_arpa: bool = False  # whether `size` is that of an ARPA file

    def __post_init__(self) -> None:
        given = [value for value in (self.size, self.ngrams, self.threshold) if value is not None]
        if len(given) != 1:
            raise ValueError("say how far to prune, with one of --size, --ngrams and --threshold")
        if not isinstance(given[0], Real):
            raise TypeError(f"size, ngrams and threshold are numbers, not {given[0]!r}")
        if not given[0] >= 0:
            raise ValueError(f"--size, --ngrams and --threshold must be 0 or more, not {given[0]}")

    def threshold_for(
        self,
        model: NgramFile,
        levels: list[Ngrams],
        losses: list[Spool],
        quantize: bool,
        workspace: Workspace,
    ) -> float:
        """The least loss that an n-gram may have and stay. `losses` starts at the 2-grams."""
        if self.threshold is not None:
            return min(float(self.threshold), 2)  # no loss is above 1
        if self.size is None:
            counts = model.trie.n_words + sum(map(_counts, losses), np.zeros(_N_THRESHOLDS))
            return _fitting(counts.item, self.ngrams or 0, "--ngrams", "n-grams")
        if self.is_arpa:
            measure = _arpa_bytes(model, levels, losses, workspace)
        else:
            measure = _stored_bytes(model, levels, losses, quantize)
        return _fitting(measure, self.size, "--size", "bytes")


def _fitting(measure: Callable[[int], float], most: float, option: str, unit: str) -> float:
    if (least := measure(_N_THRESHOLDS - 1)) > most:
        raise InputError(
            f"{option} is too small: pruning keeps every word, and they alone take "
            f"{int(np.ceil(least)):,} {unit}. For fewer words, train with --min-count"
        )
    first = bisect_left(range(_N_THRESHOLDS), True, key=lambda each: measure(each) <= most)
    return float(np.uint32(first << _SHIFT).view(np.float32))


def _stored_bytes(
    model: NgramFile, levels: list[Ngrams], losses: list[Spool], quantize: bool
) -> Callable[[int], float]:
    def spare_slots(n: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.where(n > DENSE, n // CROWDED, 0)

    n_words, arrays = model.trie.n_words, vocabulary_arrays(model)
    slots = [
        _counts(loss) + _by_context(level, loss, spare_slots)
        for level, loss in zip(levels[1:], losses, strict=True)
    ]
    fixed = sum(array.nbytes for array in arrays.values()) + 2 * len(json.dumps(model.settings))
    fixed += _ARRAY_BYTES * (len(arrays) + len(levels) + 4) + quantize * 8 * N_CODES * len(losses)

    def measure(threshold: int) -> float:
        sizes = [n_words, *(int(each[threshold]) for each in slots)]
        return fixed + sum(
            (size + 1)
            * LevelPacker(n_words, not k, next_size, quantize and k > 0, CROWDED).slot_bytes
            for k, (size, next_size) in enumerate(zip(sizes, [*sizes[1:], None], strict=True))
        )

    return measure


def _arpa_bytes(
    model: NgramFile, levels: list[Ngrams], losses: list[Spool], workspace: Workspace
) -> Callable[[int], float]:
    """A line has a number, the words and, unless it is of the longest, a back-off that may be 0."""
    spellings = (escaped(word).encode("utf-8", "surrogatepass") for word in model.spellings())
    word_bytes = np.fromiter(map(len, spellings), np.float32) + 1
    totals = np.zeros(_N_THRESHOLDS) + sum(map(len, comment_lines(model.prior))) + 64 * len(levels)
    totals += word_bytes.sum(dtype=float) + (_NUMBER_BYTES + 4) * (len(word_bytes) + 2)
    text_bytes = workspace.spooled([word_bytes], "f")
    for level, loss in zip(levels[1:], losses, strict=True):
        blocks = context_blocks(level.sizes)
        lengths = (x.spread(text_bytes) + word_bytes[x.read(level.words)] for x in blocks)
        text_bytes = workspace.spooled(lengths, "f")
        numbers = _NUMBER_BYTES + (1 if level is levels[-1] else 3)
        totals += sum(_totals(each, size + numbers) for each, size in together(loss, text_bytes))
        totals += _by_context(level, loss, lambda n: (n > 0) * (_NUMBER_BYTES - 1))
    return (totals * _ARPA_MARGIN).item


def _counts(losses: Spool) -> Totals:
    return sum(map(_totals, losses.pieces()), np.zeros(_N_THRESHOLDS))


def _by_context(
    level: Ngrams, losses: Spool, cost: Callable[[NDArray[np.int64]], NDArray[np.int64]]
) -> Totals:
    """The sum over the contexts of the `cost` of keeping so many n-grams of each."""
    totals = np.zeros(_N_THRESHOLDS)
    for block in context_blocks(level.sizes):
        costs = cost(np.arange(int(block.sizes.max()) + 1))
        sizes = np.where(costs[block.sizes], block.sizes, 0).astype(np.int64)
        places = np.flatnonzero(sizes.take(block.owners))
        owners, own = block.owners[places], block.read(losses)[places]
        ordered = np.sort(keys_of(owners, ~own.view(np.uint32)))  # the last to go comes first
        ranks = np.arange(len(places)) - (sizes.cumsum() - sizes)[owners]
        totals += _totals((~ordered.astype(np.uint32)).view(np.float32), np.diff(costs)[ranks])
    return totals


def _totals(losses: NDArray[np.float32], values: NDArray[np.number] | None = None) -> Totals:
    each = np.bincount(losses.view(np.uint32) >> _SHIFT, values, _N_THRESHOLDS)
    return each[::-1].cumsum(dtype=float)[::-1]
