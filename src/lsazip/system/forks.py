"""Tells objects about a fork, for as long as they live."""

from __future__ import annotations

import os
import sys
from weakref import WeakValueDictionary


class ForkWatcher:
    """A base for what holds threads, locks or unwritten data, which a child cannot just inherit."""

    def __init__(self) -> None:
        _WATCHERS[id(self)] = self

    def before_fork(self) -> None:
        """Called in the parent."""

    def after_fork(self) -> None:
        """Called in the child, which has only the thread that forked."""


_WATCHERS: WeakValueDictionary[int, ForkWatcher] = WeakValueDictionary()


def _tell(event: str) -> None:
    for reference in _WATCHERS.valuerefs():  # a copy, made in one step
        if (watcher := reference()) is not None:
            getattr(watcher, event)()


if sys.platform != "win32":
    os.register_at_fork(
        before=lambda: _tell("before_fork"), after_in_child=lambda: _tell("after_fork")
    )
