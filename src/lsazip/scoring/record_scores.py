"""Scores the records of files in order, as they are read: here, on threads or on a cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lsazip.errors import InputError, LsazipError
from lsazip.ngrams.checks import first_refused, refusal, warn_of_markers
from lsazip.ngrams.scores import Scorer, TokenScore
from lsazip.system.workers import local_workers
from lsazip.text.records import RecordBatch

_CLUSTER_BATCHES = 8  # in one task, which must be worth sending
_CLUSTER_AHEAD = 32  # tasks


class RecordScores(NamedTuple):
    """Of each record of a batch. Its size is its bytes in UTF-8, and one for its end."""

    totals: NDArray[np.void]
    sizes: NDArray[np.int64]
    details: list[list[TokenScore]] | None
    fault: InputError | None = None  # of the next record, at which scoring stopped

    @property
    def perplexities(self) -> NDArray[np.float64]:
        with np.errstate(over="ignore"):
            return np.asarray(np.exp2(self.totals["bits"] / self.totals["tokens"]))


class Scored(NamedTuple):
    batch: RecordBatch
    scores: RecordScores


Task = Callable[[Scorer], list[RecordScores]]


class _Workers(NamedTuple):
    submit: Callable[[Task], Future[list[RecordScores]]]
    ahead: int  # how many tasks may wait for their results to be used
    batches: int = 1  # in a task


def score_records(
    model: Scorer,
    batches: Iterable[RecordBatch],
    *,
    per_token: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Generator[Scored, None, None]:
    """`jobs` is a number of threads, or 0 for one on each core."""
    failure: LsazipError | OSError | None = None

    def until_failure() -> Iterator[RecordBatch]:
        """So that what was read is still scored, however many workers run ahead."""
        nonlocal failure
        try:
            yield from batches
        except (LsazipError, OSError) as error:
            failure = error

    with _open_workers(model, jobs, scheduler) as workers:
        for batch, scores in _in_order(until_failure(), workers, per_token):
            warn_of_markers(batch.texts)
            yield Scored(batch, scores)
            if scores.fault:
                raise refusal(batch.file.name, batch.numbers[len(scores.totals)], scores.fault)
    if failure:
        raise failure


def _in_order(
    batches: Iterator[RecordBatch], workers: _Workers, per_token: bool
) -> Iterator[tuple[RecordBatch, RecordScores]]:
    """Nothing is held back while the input pauses, which an empty batch tells."""
    waiting: deque[tuple[list[RecordBatch], Future[list[RecordScores]]]] = deque()
    group: list[RecordBatch] = []
    for read in chain(batches, [None]):
        flows = read is not None and read.texts
        if read:
            group.append(read)
        if len(group) >= (workers.batches if flows else 1):
            task = partial(_score_batches, [batch.texts for batch in group], per_token)
            waiting.append((group, workers.submit(task)))
            group = []
        while len(waiting) > (workers.ahead if flows else 0):
            done, future = waiting.popleft()
            yield from zip(done, future.result(), strict=True)


def _score_batches(batches: list[list[str]], per_token: bool, model: Scorer) -> list[RecordScores]:
    return [_score(texts, per_token, model) for texts in batches]


def _score(texts: list[str], per_token: bool, model: Scorer) -> RecordScores:
    try:
        totals = model.totals(texts)
    except InputError:
        place, fault = first_refused(texts, model.totals)
        return _score(texts[:place], per_token, model)._replace(fault=fault)
    details = list(map(model.token_scores, texts)) if per_token else None
    return RecordScores(totals, _sizes(texts), details)


def _sizes(texts: list[str]) -> NDArray[np.int64]:
    sizes = [len(text if text.isascii() else text.encode(errors="replace")) for text in texts]
    return np.array(sizes, np.int64) + 1


@contextmanager
def _open_workers(model: Scorer, jobs: int, scheduler: str | None) -> Iterator[_Workers]:
    threads = local_workers(jobs, scheduler)
    if scheduler is not None:
        from lsazip.system.cluster import open_cluster

        with open_cluster(scheduler) as cluster:
            yield _Workers(cluster.sharing(model), _CLUSTER_AHEAD, _CLUSTER_BATCHES)
    elif threads == 1:
        yield _Workers(partial(_run_here, model), 0)
    else:
        with ThreadPoolExecutor(threads) as pool:
            yield _Workers(lambda task: pool.submit(task, model), 2 * threads)


def _run_here(model: Scorer, task: Task) -> Future[list[RecordScores]]:
    future: Future[list[RecordScores]] = Future()
    future.set_result(task(model))
    return future
