"""Repeated trials of a simulation, split into tasks whose results do not depend on the split."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from lsazip.profile import Floats
from lsazip.simulation.sampling import Draw, Sampler
from lsazip.simulation.targets import Target
from lsazip.system.workers import Progress, run_tasks

# The numbers that one trial gives. The generator is for putting the sample in order.
TrialFunction = Callable[[Draw, np.random.Generator], Sequence[float]]

BATCH_TOKENS = 100_000
BATCH_TRIALS = 50
TASKS_WANTED = 128
BYTES_IN_FLIGHT = 1 << 28


class SimulationSetting(NamedTuple):
    """One setting of a simulation, and what to measure on each sample from it."""

    target: Target
    alphabet: int
    tokens: int
    trial: TrialFunction

    @property
    def batch_size(self) -> int:
        """How many trials are drawn at once. A batch has its own seed."""
        return 1 if self.target.redrawn else max(1, min(BATCH_TRIALS, BATCH_TOKENS // self.tokens))


_Batches = tuple[SimulationSetting, range]  # each by the number of its first trial


def run_trials(
    settings: Sequence[SimulationSetting],
    trials: int,
    seed: int,
    executor: Executor | None,
    progress: Progress,
) -> list[Floats]:
    """For each setting, an array with the outcomes of each trial in a row."""
    split = [_split(setting, trials, -(-TASKS_WANTED // len(settings))) for setting in settings]
    tasks = [task for parts in split for task in parts]
    task_bytes = max(
        1 if setting.target.given is None else setting.target.given.nbytes for setting in settings
    )
    in_flight = max(2, min(4 * TASKS_WANTED, BYTES_IN_FLIGHT // task_bytes))
    with progress("Simulating", len(tasks)) as advance:
        results = iter(run_tasks(partial(_run, trials, seed), tasks, executor, advance, in_flight))
    return [np.concatenate(list(islice(results, len(parts)))) for parts in split]


def _split(setting: SimulationSetting, trials: int, most: int) -> list[_Batches]:
    starts = range(0, trials, setting.batch_size)
    parts = min(most, len(starts))
    edges = [len(starts) * part // parts for part in range(parts + 1)]
    return [(setting, starts[first:last]) for first, last in pairwise(edges)]


def _run(trials: int, seed: int, task: _Batches) -> Floats:
    setting, batch_starts = task
    target, alphabet, tokens, trial = setting
    target_key = zlib.crc32(target.name.encode()) if target.family else 0
    sampler = None
    outcomes: list[Sequence[float]] = []
    for start in batch_starts:
        key = np.random.SeedSequence(seed, spawn_key=(target_key, alphabet, tokens, start))
        random = np.random.default_rng(key)
        if sampler is None or target.redrawn:
            sampler = Sampler(target.probabilities(alphabet, random), tokens)
        draws = sampler.draw(min(setting.batch_size, trials - start), random)
        outcomes.extend(trial(drawn, random) for drawn in draws)
    return np.array(outcomes)
