"""Counts the n-grams of a stream by sorting its windows, in runs if they exceed the memory."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from lsazip._core.counting.rule import CountRule
from lsazip._core.ngrams.counter import NgramCounter
from lsazip._core.ngrams.windows import SortedWindows
from lsazip.tokenizers.arrays import Ids
from lsazip.training.ngrams.stream import IdStream
from lsazip.training.ngrams.workspace import BLOCK, Spool, Workspace

_WINDOW_BYTES = 24  # while a run is sorted
_SHORTEST_RUN = 1 << 18
_LONGEST_RUN = 1 << 23  # a longer one saves a merge, and loses as much to the cache
_LEAST_READ = 256  # rows of one run in a round of merging


class LevelCounts(NamedTuple):
    """The n-grams of one length, in order."""

    sizes: Spool  # how many extend each n-gram of one word less
    ngrams: Spool  # the last word of each, and its counts with and without the held out


def count_ngrams(
    stream: IdStream,
    thresholds: list[int],
    rule: CountRule,
    workspace: Workspace,
    advance: Callable[[int], object],
) -> list[LevelCounts]:
    """For each length up to that of `thresholds`. `advance` is called for each window twice."""
    longest, n_words = len(thresholds), stream.words.size
    levels = [LevelCounts(workspace.spool("I"), workspace.spool("I", 3)) for _ in thresholds]
    levels[0].sizes.append(np.array([n_words], np.uint32))
    counter = NgramCounter(n_words, thresholds, rule)
    left = len(stream)
    for rows in _sorted_rows(stream, longest, workspace, advance):
        left -= len(rows)
        for k, (ngrams, sizes) in enumerate(counter.count(rows, not left)):
            levels[k].ngrams.append(ngrams)
            if k + 1 < longest:
                levels[k + 1].sizes.append(sizes)
        advance(len(rows))
    return levels


def rows_of(windows: SortedWindows, length: int) -> Iterator[Ids]:
    for start in range(0, windows.count, BLOCK):
        rows = np.empty((min(BLOCK, windows.count - start), length + 1), np.uint32)
        windows.rows(start, rows)
        yield rows


def _sorted_again(rows: Ids, n_words: int) -> Iterator[Ids]:
    """Rows in the order of all their ids but the first."""
    width = rows.shape[1]
    return rows_of(SortedWindows(rows.ravel(), len(rows), width, width - 1, n_words), width - 1)


def _sorted_rows(
    stream: IdStream, length: int, workspace: Workspace, advance: Callable[[int], object]
) -> Iterator[Ids]:
    n_words = stream.words.size
    fitting = workspace.part_bytes // _WINDOW_BYTES
    run_size = min(max(fitting, _SHORTEST_RUN), _LONGEST_RUN)

    def run(start: int) -> Iterator[Ids]:
        count = min(run_size, len(stream) - start)
        windows = SortedWindows(stream.windows(start, count, length), count, 1, length, n_words)
        advance(count)
        return rows_of(windows, length)

    if len(stream) <= run_size:
        yield from run(0)
        return
    spilled = workspace.spool("I", length + 1)
    for start in range(0, len(stream), run_size):
        for rows in run(start):
            spilled.append(rows)
    yield from _merged(spilled, run_size, n_words)
    spilled.close()


def _merged(spilled: Spool, run_size: int, n_words: int) -> Iterator[Ids]:
    """Each round reads the head of every run, and sorts the rows that no unread row precedes."""
    runs = [range(at, min(at + run_size, len(spilled))) for at in range(0, len(spilled), run_size)]
    while runs := [run for run in runs if run]:
        share = max(BLOCK // len(runs), _LEAST_READ)
        heads = [spilled.read(run.start, min(share, len(run))) for run in runs]
        bound = min(map(_window, (head[-1] for head in heads)))
        heads = [head[: bisect_right(head, bound, key=_window)] for head in heads]
        runs = [run[len(head) :] for run, head in zip(runs, heads, strict=True)]
        yield from _sorted_again(np.concatenate(heads), n_words)


def _window(row: Ids) -> list[int]:
    window: list[int] = row[1:].tolist()
    return window
