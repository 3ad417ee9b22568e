"""How the reader of an archive, deep inside a job, finds the workers that the job was given."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from concurrent.futures import Executor


class JobWorkers(NamedTuple):
    threads: int  # or, for a cluster, the tasks to keep it busy with
    cluster: Executor | None = None


JOB_WORKERS: ContextVar[JobWorkers | None] = ContextVar("job_workers", default=None)


@contextmanager
def using_workers(workers: JobWorkers) -> Iterator[None]:
    outer = JOB_WORKERS.get()
    JOB_WORKERS.set(workers)
    try:
        yield
    finally:
        JOB_WORKERS.set(outer)  # not `reset`, since a generator may be closed in another context
