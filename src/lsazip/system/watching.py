"""How slow work, deep inside a job, finds the progress bar of the command that runs it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar

# Called with a description and an amount of work; yields what to call with each amount done.
Watcher = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]

WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
