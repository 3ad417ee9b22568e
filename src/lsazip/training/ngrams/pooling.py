"""Finds a sample of the held-out tokens in the counts, to fit the pooling to them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import BOUNDARY
from lsazip._core.ngrams.counter import PRUNED
from lsazip._core.ngrams.held_out import PoolingFitter
from lsazip._core.ngrams.weigher import Weigher
from lsazip.tokenizers.arrays import Ids
from lsazip.training.ngrams.counting import LevelCounts
from lsazip.training.ngrams.stream import IdStream
from lsazip.training.ngrams.workspace import context_blocks

_STRETCHES = 1024
_STRETCH = 64  # tokens
_BANDS = (1e-2, 1e-3, 1e-4)  # of a word's probability without context
_NONE = -1


def learn_pooling(stream: IdStream, levels: list[LevelCounts], weigher: Weigher) -> bytearray:
    ids, follows = _sample(stream)
    # A token near the start of its stretch only serves as context.
    scored = np.flatnonzero(follows >= len(levels) - 1)
    contexts = np.zeros(len(ids), np.int64)
    counts = levels[0].ngrams.read()[:, 1]
    bands = np.digitize(counts / counts.sum(dtype=float), _BANDS).astype(np.uint8)
    held_out = PoolingFitter(len(scored), len(levels), bands)
    for order, level in enumerate(levels):
        found = _find(level, contexts, ids)
        occurrences = np.column_stack([np.arange(len(scored)), found[scored]])
        _observe(held_out, weigher, order, level, occurrences[np.argsort(occurrences[:, 3])])
        extends = (follows > 0) & ((np.roll(ids, 1) != BOUNDARY) | (order == 0))
        contexts = np.where(extends, np.roll(found[:, 2], 1), _NONE)
    return held_out.learn()


def _sample(stream: IdStream) -> tuple[Ids, NDArray[np.int64]]:
    """Evenly spaced stretches, and how many ids of its stretch come before each id."""
    stretches = []
    for part in stream.held_out:
        step = max(len(part) * len(stream.held_out) // _STRETCHES, _STRETCH)
        stretches += [stream.read(at, min(_STRETCH, part.stop - at)) for at in part[::step]]
    ids = np.concatenate([np.zeros(0, np.uint32), *stretches])
    return ids, np.array([place for each in stretches for place in range(len(each))], np.int64)


def _find(level: LevelCounts, contexts: NDArray[np.int64], ids: Ids) -> NDArray[np.int64]:
    """For each id, the range of the n-grams of its context and its own place."""
    found = np.full((len(ids), 3), _NONE)
    order = np.lexsort((ids, contexts))
    ordered = contexts[order]
    for block in context_blocks(level.sizes):
        sizes, first_context, first = block.sizes, block.contexts[0], block.ngrams[0]
        span = np.searchsorted(ordered, [first_context, first_context + len(sizes)])
        tokens = order[slice(*span)]
        if len(tokens):
            ngrams, local = block.read(level.ngrams), contexts[tokens] - first_context
            ends = np.cumsum(sizes, dtype=np.int64)[local]
            starts = places = ends - sizes[local]
            for bit in reversed(range(int(sizes[local].max()).bit_length())):  # binary search
                further = np.minimum(places + (1 << bit), ends - 1)
                places = np.where(ngrams[further, 0] % PRUNED <= ids[tokens], further, places)
            found[tokens] = first + np.column_stack([starts, ends, places])
    return found


def _observe(
    held_out: PoolingFitter,
    weigher: Weigher,
    order: int,
    level: LevelCounts,
    occurrences: NDArray[np.int64],
) -> None:
    for block in context_blocks(level.sizes):
        first, count = block.ngrams
        span = np.searchsorted(occurrences[:, 3], [first, first + count])
        if len(local := occurrences[slice(*span)] - first * np.array([0, 1, 1, 1])):
            held_out.observe(weigher, order, level.ngrams.read(first, count), local)
