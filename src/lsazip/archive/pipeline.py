"""Runs the work on blocks in threads, within a memory budget, and keeps the results in order."""

from __future__ import annotations

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from lsazip.codecs.codec import Checkpoint
from lsazip.errors import LimitError
from lsazip.predictors.settings import in_range
from lsazip.system import resources
from lsazip.system.forks import ForkWatcher

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Result = TypeVar("Result")
OnBlock = Callable[[int], object]  # told, on any thread, the input bytes of each finished block

MAX_THREADS = 256
MAX_DEFAULT_THREADS = 8
MEMORY_SHARE = 0.75  # of what the machine offers; the rest is for the interpreter and buffers
WORTH_A_THREAD = 2**16  # bytes of data
FORK_WAIT = 5  # seconds
_ENCLOSING: ContextVar[Checkpoint | None] = ContextVar("enclosing", default=None)


@contextmanager
def cancelled_by(checkpoint: Checkpoint) -> Iterator[None]:
    """For a job that makes pipelines of its own: they are cancelled when it is."""
    token = _ENCLOSING.set(checkpoint)
    try:
        yield
    finally:
        _ENCLOSING.reset(token)


class _Cancelled(Exception):
    """Ends a job whose result nobody waits for."""


class _Job(NamedTuple, Generic[Result]):
    work: Callable[[Checkpoint], Result]
    memory: int
    future: Future[Result] | None  # None: the caller's thread runs it when its turn comes


class Pipeline(ForkWatcher, Generic[Result]):
    """Jobs go in by `add`, and their results come out of `add` and `drain` in the same order.

    `threads` of None or 0 means as many as suit the machine. Call `close` in the end.
    """

    def __init__(self, threads: int | None, memlimit: int | None) -> None:
        self._asked_threads = 0 if threads is None else in_range("threads", threads, 0, MAX_THREADS)
        self._memlimit = (
            sys.maxsize if memlimit is None else in_range("memlimit", memlimit, 0, sys.maxsize)
        )
        self._jobs: deque[_Job[Result]] = deque()
        self._pool: ThreadPoolExecutor | None = None
        self._workers: set[int] = set()
        self._closed, self._enclosing = False, _ENCLOSING.get()
        self.kept = 0  # bytes of a window, which jobs cannot use
        super().__init__()

    def add(self, work: Callable[[Checkpoint], Result], size: int, memory: int) -> Iterator[Result]:
        """Start `work` on `size` bytes, and yield the results that are ready or in its way."""
        if not self.fits(memory):
            yield from self.drain()
            self.check_fit(memory)
        jobs = self._jobs
        while jobs and memory + self.kept + sum(job.memory for job in jobs) > self._budget:
            yield self._take()
        threaded = size >= WORTH_A_THREAD and self.threads > 1
        jobs.append(_Job(work, memory, self._submit(work) if threaded else None))
        # Each thread may have a job in reserve, so that none idles behind a slow block.
        while len(jobs) >= 2 * self.threads:
            yield self._take()
        yield from self.finished()

    def fits(self, memory: int) -> bool:
        return memory + self.kept <= self._memlimit

    def check_fit(self, memory: int) -> None:
        if not self.fits(memory):
            what = "a block and the window of --long need" if self.kept else "a block needs"
            limit = self._memlimit
            allowed = f"{limit // 2**20:,} MiB" if limit >= 2**20 else f"{limit:,} bytes"
            raise LimitError(
                f"{what} {-(-(memory + self.kept) // 2**20):,} MiB of memory,"
                f" and --memlimit allows {allowed}"
            )

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def finished(self) -> Iterator[Result]:
        """The results that no thread keeps us waiting for."""
        while self._jobs and (not (future := self._jobs[0].future) or future.done()):
            yield self._take()

    def drain(self) -> Iterator[Result]:
        while self._jobs:
            yield self._take()

    def close(self) -> None:
        """Cancel what still runs."""
        self._closed = True
        self._jobs.clear()
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def before_fork(self) -> None:
        """A job that has just begun may hold the lock of a module that it imports, for which the
        child would wait for ever."""
        if futures := [job.future for job in self._jobs.copy() if job.future]:
            from concurrent.futures import wait

            wait(futures, FORK_WAIT)

    def after_fork(self) -> None:
        """The threads are gone, so their jobs are done again when their turn comes."""
        self._pool = None
        self._workers.clear()
        for place, job in enumerate(self._jobs.copy()):
            self._jobs[place] = job._replace(future=None)

    @cached_property
    def threads(self) -> int:
        return self._asked_threads or min(resources.usable_cores(), MAX_DEFAULT_THREADS)

    @cached_property
    def _budget(self) -> int:
        if self._asked_threads:
            return self._memlimit
        return min(self._memlimit, int(MEMORY_SHARE * resources.usable_memory()))

    def _submit(self, work: Callable[[Checkpoint], Result]) -> Future[Result] | None:
        # No thread can start once the interpreter is exiting, when a forgotten file is closed.
        with suppress(RuntimeError, ImportError):
            from concurrent.futures import ThreadPoolExecutor

            self._pool = self._pool or ThreadPoolExecutor(self.threads, "lsazip", self._enlist)
            return self._pool.submit(work, self._checkpoint)
        return None

    def _take(self) -> Result:
        job = self._jobs.popleft()
        # The collector may close a forgotten file on a worker, which cannot wait for itself.
        if job.future and threading.get_ident() not in self._workers:
            return job.future.result()
        return job.work(self._checkpoint)

    def _enlist(self) -> None:
        self._workers.add(threading.get_ident())

    def _checkpoint(self) -> None:
        if self._closed:
            raise _Cancelled
        if self._enclosing:
            self._enclosing()
