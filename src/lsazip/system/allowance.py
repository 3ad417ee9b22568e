"""How a slow codec, deep inside a job, learns of its threads and reports its progress."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Allowance(NamedTuple):
    threads: int = 1
    report: Callable[[float], object] = lambda share: None  # the share of the job that is done


ALLOWANCE: ContextVar[Allowance] = ContextVar("allowance", default=Allowance())  # noqa: B039


@contextmanager
def allowing(threads: int, size: int, progress: Callable[[int], object] | None) -> Iterator[None]:
    """For a job of `size` units. `progress` is told all of them by the end, each once."""
    told = 0

    def report(share: float) -> None:
        nonlocal told
        if progress and (amount := int(share * size) - told) > 0:
            told += amount
            progress(amount)

    outer = ALLOWANCE.set(Allowance(threads, report))
    try:
        yield
    finally:
        ALLOWANCE.reset(outer)
    report(1)
