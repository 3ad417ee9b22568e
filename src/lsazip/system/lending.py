"""How the reader of an archive, deep inside a job, finds the workers that the job was given."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Loan(NamedTuple):
    threads: int  # or, for a cluster, the tasks to keep it busy with
    cluster: Executor | None = None


LOAN: ContextVar[Loan | None] = ContextVar("loan", default=None)


@contextmanager
def lending(loan: Loan) -> Iterator[None]:
    outer = LOAN.get()
    LOAN.set(loan)
    try:
        yield
    finally:
        LOAN.set(outer)  # not `reset`, since a generator may be closed in another context
