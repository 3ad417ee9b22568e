"""Keeps a stream from being used by two threads at once, or after a failure."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable

from lsazip.errors import LsazipError
from lsazip.system.forks import ForkWatcher


class Forked(io.UnsupportedOperation):
    """The stream belongs to the process that this one was forked from."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}; open it again after the fork")


class Guard(ForkWatcher):
    """A context for each step of a stream. A step that fails has lost its place in the data,
    so every later one fails too, and never skips a block or looks like the end."""

    def __init__(self, on_failure: Callable[[], None] = lambda: None) -> None:
        self.failure: BaseException | None = None
        self.lock = threading.RLock()  # to keep other threads out between steps too
        self._on_failure = on_failure
        self._busy = False
        super().__init__()

    def check(self) -> None:
        if isinstance(self.failure, LsazipError | Forked):
            raise self.failure
        if self.failure is not None:
            raise ValueError("the stream cannot go on after its earlier failure") from self.failure

    def __enter__(self) -> None:
        self.lock.acquire()
        if self._busy or self.failure is not None:
            self.lock.release()
            self.check()
            raise RuntimeError("the stream is in use by the code that this call interrupted")
        self._busy = True

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self.failure = self.failure or error
        self._busy = False
        self.lock.release()
        if error is not None:
            self._on_failure()

    def after_fork(self) -> None:
        if self.lock.acquire(blocking=False):
            self.lock.release()
        else:
            self.lock = threading.RLock()
            self.failure = Forked("another thread was using the stream when the process forked")
