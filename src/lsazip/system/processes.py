"""A pool of processes that can be left at once, and that ends with its parent."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, ProcessPoolExecutor
from contextlib import suppress
from typing import Any, Literal, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MOST_ON_WINDOWS = 61  # processes in a pool; more is a ValueError there


class ProcessPool(ProcessPoolExecutor):
    def __init__(self, processes: int) -> None:
        if sys.platform == "win32":
            processes = min(processes, MOST_ON_WINDOWS)
        # Forking is unsafe once the progress bar's thread runs.
        super().__init__(processes, multiprocessing.get_context("spawn"), _follow_parent)

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        future = super().submit(fn, *args, **kwargs)
        future.__class__ = _Cancellable
        return future

    def __exit__(self, kind: object, *_: object) -> Literal[False]:
        if kind is not None and self._processes:
            self._kill()  # or we would wait for the running tasks
        self.shutdown()
        return False

    def _kill(self) -> None:
        for worker in list(self._processes.values()):
            worker.kill()
        # One may have sent half a result. The pool waits for the rest while the pipe has a writer.
        results: Any = self._result_queue
        results._writer.close()


class _Cancellable(Future[Any]):
    """When a worker dies, Python 3.11 fails even the cancelled futures, and prints a traceback."""

    def set_exception(self, exception: BaseException | None) -> None:
        with suppress(InvalidStateError):
            super().set_exception(exception)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it ends."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
