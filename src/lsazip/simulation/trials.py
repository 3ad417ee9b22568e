"""Repeated trials of a simulation, split into tasks whose results do not depend on the split."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from lsazip.profile import Floats
from lsazip.simulation.sampling import Draw, Sampler
from lsazip.simulation.targets import Target
from lsazip.system.workers import Progress, run_tasks

# The numbers that one trial gives. The generator is for putting the sample in order.
Score = Callable[[Draw, np.random.Generator], Sequence[float]]

BATCH_TOKENS = 100_000
BATCH_TRIALS = 50
TASKS_WANTED = 128
BYTES_IN_FLIGHT = 1 << 28


class Cell(NamedTuple):
    """One setting of a simulation, and how to score a sample from it."""

    target: Target
    alphabet: int
    tokens: int
    score: Score

    @property
    def batch_size(self) -> int:
        """How many trials are drawn at once. A batch has its own seed."""
        return 1 if self.target.redrawn else max(1, min(BATCH_TRIALS, BATCH_TOKENS // self.tokens))


class _Task(NamedTuple):
    cell: Cell
    seed: int
    batch_starts: range
    trials: int


def run_trials(
    cells: Sequence[Cell], trials: int, seed: int, executor: Executor | None, progress: Progress
) -> list[Floats]:
    """For each cell, an array with the scores of each trial in a row."""
    split = [_split(cell, trials, seed, -(-TASKS_WANTED // len(cells))) for cell in cells]
    tasks = [task for parts in split for task in parts]
    task_bytes = max(1 if cell.target.given is None else cell.target.given.nbytes for cell in cells)
    in_flight = max(2, min(4 * TASKS_WANTED, BYTES_IN_FLIGHT // task_bytes))
    with progress("Simulating", len(tasks)) as advance:
        results = iter(run_tasks(_run, tasks, executor, advance, in_flight))
    return [np.concatenate(list(islice(results, len(parts)))) for parts in split]


def _split(cell: Cell, trials: int, seed: int, most: int) -> list[_Task]:
    starts = range(0, trials, cell.batch_size)
    parts = min(most, len(starts))
    edges = [len(starts) * part // parts for part in range(parts + 1)]
    return [_Task(cell, seed, starts[first:last], trials) for first, last in pairwise(edges)]


def _run(task: _Task) -> Floats:
    target, alphabet, tokens, score = task.cell
    target_key = zlib.crc32(target.name.encode()) if target.family else 0
    sampler = None
    scores: list[Sequence[float]] = []
    for start in task.batch_starts:
        key = np.random.SeedSequence(task.seed, spawn_key=(target_key, alphabet, tokens, start))
        random = np.random.default_rng(key)
        if sampler is None or target.redrawn:
            sampler = Sampler(target.probabilities(alphabet, random), tokens)
        samples = sampler.draw(min(task.cell.batch_size, task.trials - start), random)
        scores.extend(score(sample, random) for sample in samples)
    return np.array(scores)
