"""Run independent tasks here, on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import TypeVar

from lsazip.errors import LsazipError
from lsazip.system.job_workers import JobWorkers, using_workers
from lsazip.system.resources import usable_cores

Task = TypeVar("Task")
Result = TypeVar("Result")
Shared = TypeVar("Shared")
# Called with a description and a number of steps; yields the function to call after each step.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], object]]]

MAX_JOBS = 256
_CLUSTER_AHEAD = 32  # tasks that share a value
_CLUSTER_BLOCKS = 16  # of an archive, that are decoded at a time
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
    # Dask looks inside arguments for its own keys and tasks, but not inside a partial.
    submit, ahead = (executor.submit, in_flight - 1) if executor else (_run_here, 0)
    results = []
    for result in ordered_map(submit, (partial(function, task) for task in tasks), ahead):
        results.append(result)
        if advance:
            advance()
    return results


def ordered_map(
    submit: Callable[[Task], Future[Result]], tasks: Iterable[Task | None], ahead: int
) -> Iterator[Result]:
    """The result of each task, in order, with at most `ahead` more submitted.

    At a task of None, and before an error in drawing one, all the earlier results come out.
    """
    waiting: deque[Future[Result]] = deque()

    def results(kept: int) -> Iterator[Result]:
        while len(waiting) > kept:
            while waiting[0] in (running := list(filter(_is_running, waiting))):
                wait(running, return_when=FIRST_COMPLETED)
            yield waiting.popleft().result()

    drawn = iter(tasks)
    try:
        while True:
            try:
                task = next(drawn)
            except StopIteration:
                break
            except (LsazipError, OSError):
                yield from results(0)
                raise
            if task is not None:
                waiting.append(submit(task))
            yield from results(0 if task is None else ahead)
        yield from results(0)
    except CancelledError:
        raise LsazipError("the executor cancelled the work") from None
    except BrokenExecutor as error:
        raise LsazipError("a worker process died, perhaps out of memory: lower --jobs") from error
    finally:
        for future in waiting:
            future.cancel()


def _is_running(future: Future[Result]) -> bool:
    """A failure is raised at once, however long the tasks before it may take."""
    if is_done := future.done():
        future.result()
    return not is_done


def _run_here(function: Callable[..., Result], *arguments: object) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_result(function(*arguments))
    return future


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


@contextmanager
def open_sharing(
    value: Shared, jobs: int = 1, scheduler: str | None = None
) -> Iterator[tuple[Callable[[Callable[[Shared], Result]], Future[Result]], int]]:
    """The `submit` and `ahead` of `ordered_map`, for tasks that are functions of one large `value`.

    `jobs` are threads here, and each worker of a cluster is sent the value once. They also
    decode the blocks of any archive that is opened meanwhile.
    """
    threads = local_workers(jobs, scheduler)
    if scheduler is not None:
        from lsazip.system.cluster import open_cluster

        with (
            open_cluster(scheduler) as cluster,
            using_workers(JobWorkers(_CLUSTER_BLOCKS, cluster)),
        ):
            yield cluster.sharing(value), _CLUSTER_AHEAD
    elif threads == 1:
        yield lambda task: _run_here(task, value), 0
    else:
        with ThreadPoolExecutor(threads) as pool, using_workers(JobWorkers(threads)):
            yield lambda task: pool.submit(task, value), 2 * threads
