"""Run independent tasks here, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import TypeVar

from lsazip.errors import LsazipError
from lsazip.system.resources import usable_cores

Task = TypeVar("Task")
Result = TypeVar("Result")
# Called with a description and a number of steps; yields the function to call after each step.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], object]]]

MAX_JOBS = 256
TASKS_IN_FLIGHT = 512  # enough to keep a cluster busy, and a bound on the tasks held in memory


def no_progress(description: str, total: int) -> AbstractContextManager[Callable[[], object]]:
    return nullcontext(lambda: None)


def run_tasks(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    executor: Executor | None = None,
    advance: Callable[[], object] | None = None,
    in_flight: int = TASKS_IN_FLIGHT,
) -> list[Result]:
    """`function(task)` for each task, in order. `advance()` is called as each one ends.

    A task may run on another machine, and more than once, so it carries its
    data and not a path. At most `in_flight` tasks are drawn ahead of their results.
    """
    results: dict[int, Result] = {}
    running: dict[Future[Result], int] = {}

    def finish(index: int, result: Result) -> None:
        results[index] = result
        if advance:
            advance()

    def collect() -> None:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            if future.cancelled():
                raise LsazipError("the executor cancelled the work")
            finish(running.pop(future), future.result())

    try:
        for index, task in enumerate(tasks):
            if executor is None:
                finish(index, function(task))
                continue
            # Dask looks inside arguments for its own keys and tasks, but not inside a partial.
            running[executor.submit(partial(function, task))] = index
            if len(running) >= in_flight:
                collect()
        while running:
            collect()
    except BrokenExecutor as error:
        raise LsazipError("a worker process died, perhaps out of memory: lower --jobs") from error
    finally:
        for future in running:
            future.cancel()
    return [results[index] for index in range(len(results))]


def local_workers(jobs: int, scheduler: str | None) -> int:
    """How many `--jobs` asks for, if it can go with `--scheduler`."""
    if not 0 <= jobs <= MAX_JOBS:
        raise ValueError(f"--jobs must be from 0 to {MAX_JOBS}, not {jobs}")
    if scheduler is not None and jobs != 1:
        raise ValueError("give --jobs or --scheduler, not both")
    return jobs or usable_cores()


@contextmanager
def open_executor(jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor | None]:
    """The executor for `--jobs` (0 is every core) or `--scheduler`; None means this process."""
    processes = local_workers(jobs, scheduler)
    if scheduler is not None:
        from lsazip.system.cluster import open_cluster

        with open_cluster(scheduler) as executor:
            yield executor
    elif processes == 1:
        yield None
    else:
        from lsazip.system.processes import ProcessPool

        with ProcessPool(processes) as pool:
            yield pool
