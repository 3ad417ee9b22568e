"""Keeps a stream from being used by two threads at once, or after a failure."""

from __future__ import annotations

import threading
from collections.abc import Callable

from lsazip.errors import LsazipError


class Guard:
    """A context for each step of a stream. A step that fails has lost its place in the data,
    so every later one fails too, and never skips a block or looks like the end."""

    def __init__(self, on_failure: Callable[[], None]) -> None:
        self._failure: BaseException | None = None
        self._on_failure = on_failure
        self._lock = threading.Lock()

    @property
    def failed(self) -> bool:
        return self._failure is not None

    def check(self) -> None:
        if isinstance(self._failure, LsazipError):
            raise self._failure
        if self._failure is not None:
            raise ValueError("the stream cannot go on after its earlier failure") from self._failure

    def __enter__(self) -> None:
        self._lock.acquire()
        if self._failure is not None:
            self._lock.release()
            self.check()

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._failure = error
        self._lock.release()
        if error is not None:
            self._on_failure()
