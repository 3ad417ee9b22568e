"""The last moment at which the interpreter is whole."""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Callable
from functools import cache


class _LastCall:
    def __init__(self, function: Callable[[], None]) -> None:
        self._function = function

    def __del__(self) -> None:
        self._function()


def after_exit_handlers(function: Callable[[], None]) -> None:
    """Call `function` after every `atexit` handler, and before modules are torn down. Asking
    again in the same process adds no call."""
    _register(function, os.getpid())


@cache
def _register(function: Callable[[], None], _process: int) -> None:
    # Handlers run newest first, so a plain one would come before those of the program, which may
    # still write. `atexit` lets go of their arguments only when all have run.
    atexit.register(id, _LastCall(function))
    multiprocessing = sys.modules.get("multiprocessing")
    if multiprocessing and multiprocessing.parent_process():  # a child of it skips `atexit`
        multiprocessing.util.Finalize(None, function, exitpriority=-sys.maxsize)
