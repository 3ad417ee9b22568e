"""Keeps signal handlers out of a step that must not be cut in half."""

from __future__ import annotations

# The wrappers in `signal` turn each handler into an enum, which costs more than flushing a line.
import _signal  # type: ignore[import-not-found]
import sys
from collections.abc import Callable
from contextlib import ExitStack
from itertools import compress
from types import FrameType

from lsazip._core.runtime.signal_actions import swap_handler

SIGNALS = sorted(_signal.valid_signals())


class HeldSignals:
    """A context after which Python's handlers run, as they would after a long call into C.

    A second Ctrl-C is not held, so there is always a way out.
    """

    def __init__(self) -> None:
        self._handlers: dict[int, Callable[[int, FrameType | None], object]] = {}
        self._held: dict[int, FrameType | None] = {}
        self._holding = False  # so `_hold` is harmless if an exception leaves it installed

    def __enter__(self) -> None:
        try:
            for number in compress(SIGNALS, map(callable, map(_signal.getsignal, SIGNALS))):
                self._handlers[number] = _signal.getsignal(number)
                swap_handler(number, self._hold)
        except ValueError:  # not the main thread, which alone runs handlers
            self._handlers.clear()
        self._holding = True

    def __exit__(self, *_: object) -> None:
        self._holding = False
        for number, handler in self._handlers.items():
            swap_handler(number, handler)
        if self._held:
            with ExitStack() as calls:  # each runs, even if another raises
                for number, frame in reversed(self._held.items()):
                    calls.callback(self._handlers[number], number, frame)

    def _hold(self, number: int, frame: FrameType | None) -> None:
        repeated = number in self._held or isinstance(sys.exception(), KeyboardInterrupt)
        if self._holding and not (repeated and number == _signal.SIGINT):
            self._held[number] = frame
        else:
            self._held.pop(number, None)
            self._handlers[number](number, frame)
