"""Sorting, searching and random access for arrays that may be larger than the memory.

Each holds one part of an array at a time, and reads the blocks of its other input once for each
part. With enough memory there is one part.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lsazip._core.ngrams.joins import find_in_part, gather_part, scatter_part
from lsazip.training.ngrams.workspace import BLOCK, Spool, Workspace, context_blocks

PartT = TypeVar("PartT")
ArrayBlock = tuple[NDArray[Any], ...]  # of equal length

ABSENT = 2**32 - 1  # the number of an n-gram that is not there
_SAMPLING = 64  # one key in so many tells where to cut the sorted keys


class Ngrams(NamedTuple):
    """The n-grams of one length, in order. Their contexts are the n-grams of one word less."""

    sizes: Spool  # how many n-grams each context has
    words: Spool  # the last word of each

    @classmethod
    def of_words(cls, n_words: int, workspace: Workspace) -> Ngrams:
        return cls(
            *(workspace.spooled([x], "I") for x in (np.array([n_words]), np.arange(n_words)))
        )


def together(*spools: Spool) -> Iterator[ArrayBlock]:
    """Blocks of arrays that have the same length."""
    for start in range(0, len(spools[0]), BLOCK):
        yield tuple(spool.read(start, BLOCK) for spool in spools)


def any_absent(numbers: Spool) -> bool:
    return any(piece.max() == ABSENT for piece in numbers.pieces())


def keys_of(contexts: NDArray[np.integer], words: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """Numbers that sort as the n-grams do."""
    return contexts.astype(np.uint64) << np.uint64(32) | words


def gather(values: Spool, places: Spool, workspace: Workspace) -> Spool:
    """The value at each of `places`, or 0 for ABSENT."""
    found = workspace.spool("f")
    for span in _spans(len(values), workspace):
        part, done = values.read(span.start, len(span)), 0
        for block in places.pieces():
            out = found.read(done, len(block)) if span.start else np.zeros(len(block), "f")
            gather_part(part, span.start, block, out)
            found.write(done, out)
            done += len(block)
        del part
    return found


def scatter(
    blocks: Iterable[ArrayBlock], size: int, workspace: Workspace, largest: bool = False
) -> Spool:
    """From blocks of places and values, the sum at each of `size` places.

    With `largest`, it is the largest value instead, and NaN at a place that has none.
    """
    result = workspace.spool("f")
    for span, again in _passes(_spans(size, workspace), blocks, workspace):
        part = np.full(len(span), np.nan if largest else 0, np.float32)
        for places, values in again:
            scatter_part(part, span.start, places, values.astype("f", copy=False), not largest)
        result.append(part)
        del part
    return result


def find(level: Ngrams, blocks: Iterable[ArrayBlock], n_words: int, workspace: Workspace) -> Spool:
    """From blocks of contexts and words, the number of each n-gram in `level`, or ABSENT."""
    cuts = [(0, 0)]  # in the contexts and in the n-grams
    if 4 * (len(level.sizes) + len(level.words)) > _room(workspace):
        for block in context_blocks(level.sizes):
            reach = sum(block.contexts) + sum(block.ngrams)
            if 4 * (reach - sum(cuts[-1])) > _room(workspace) and block.contexts[0]:
                cuts.append((block.contexts[0], block.ngrams[0]))
    cuts.append((len(level.sizes), len(level.words)))
    found = workspace.spool("I")
    for (start, end), again in _passes(list(pairwise(cuts)), blocks, workspace):
        starts = np.zeros(end[0] - start[0] + 1, np.uint32)
        level.sizes.read_into(start[0], starts[1:])
        np.cumsum(starts, out=starts)
        level_words, done = level.words.read(start[1], end[1] - start[1]), 0
        for contexts, words in again:
            out = found.read(done, len(words)) if start[0] else np.full(len(words), ABSENT, "I")
            find_in_part(starts, level_words, *start, n_words, contexts, words, out)
            found.write(done, out)
            done += len(words)
        del starts, level_words
    return found


def distinct_ngrams(keys: Spool, n_contexts: int, workspace: Workspace) -> Ngrams:
    """The level that has the n-grams of `keys`, which may be in any order and repeat."""
    return ngrams_of(_sorted_once(keys, workspace), n_contexts, workspace)


def ngrams_of(
    blocks: Iterable[NDArray[np.uint64]], n_contexts: int, workspace: Workspace
) -> Ngrams:
    """From blocks of keys that always rise."""
    level = Ngrams(workspace.spool("I"), workspace.spool("I"))
    sizes = np.zeros(BLOCK, np.uint32)  # of the next contexts
    for keys in blocks:
        level.words.append(keys.astype(np.uint32))
        contexts = (keys >> np.uint64(32)).view(np.int64)
        while True:
            first = len(level.sizes)
            inside = contexts.searchsorted(first + BLOCK)
            sizes += np.bincount(contexts[:inside] - first, minlength=BLOCK).astype(np.uint32)
            if not len(contexts := contexts[inside:]):
                break
            level.sizes.append(sizes)
            sizes[:] = 0
    while left := n_contexts - len(level.sizes):
        level.sizes.append(sizes[:left])
        sizes[:] = 0
    return level


def _sorted_once(keys: Spool, workspace: Workspace) -> Iterator[NDArray[np.uint64]]:
    room = _room(workspace) // 10  # 8 bytes a key, and the sample may be a little off
    bounds = [0, 2**64 - 1]
    if len(keys) > room:
        step = max(_SAMPLING, len(keys) // BLOCK)
        sample = np.sort(np.concatenate([piece[::step].copy() for piece in keys.pieces()]))
        bounds[1:1] = sample[:: max(room // step, 1)][1:].tolist()
    for low, high in pairwise(map(np.uint64, bounds)):
        found = keys
        if len(bounds) > 2:
            found = workspace.spool("Q")
            for piece in keys.pieces():
                found.append(piece.compress(piece - low < high - low))
        (part := found.read()).sort()
        for start in range(0, len(part), BLOCK):
            block = part[max(start - 1, 0) : start + BLOCK]
            yield block[np.append(not start, block[1:] != block[:-1])]
        part = block = sample = np.empty(0, np.uint64)  # free them before the next part is read


def _room(workspace: Workspace) -> int:
    """For one part. The allocator keeps some of what earlier steps have freed."""
    return workspace.part_bytes * 2 // 3


def _spans(size: int, workspace: Workspace) -> list[range]:
    step = _room(workspace) // 4
    return [range(start, min(start + step, size)) for start in range(0, max(size, 1), step)]


def _passes(
    parts: Sequence[PartT], blocks: Iterable[ArrayBlock], workspace: Workspace
) -> Iterator[tuple[PartT, Iterable[ArrayBlock]]]:
    """Each part with the blocks, which are kept if they are needed more than once."""
    if len(parts) == 1:
        yield parts[0], blocks
        return
    kept: list[Spool] = []
    for block in blocks:
        kept = kept or [workspace.spool("f" if each.dtype.kind == "f" else "I") for each in block]
        for spool, column in zip(kept, block, strict=True):
            spool.append(column.astype(spool.format, copy=False))
    for part in parts:
        yield part, together(*kept) if kept else ()
