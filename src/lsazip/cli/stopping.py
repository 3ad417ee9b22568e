"""How a signal ends the command: by unwinding the stack, which removes any unfinished output."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from lsazip._core.runtime.signal_actions import set_insistent_handler

SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")
SECOND_TRY = 0.05  # seconds later
PATIENCE = 2  # seconds after a signal that was put off, from which Ctrl-C gives up at once

_running = threading.Event()


class _Reminder:
    """Goes with a signal's exception, and sends the signal again if that is dropped.

    Python drops one that is raised in a finalizer, and so do compiled modules while they load.
    """

    def __init__(self, number: int) -> None:
        self._number = number

    def __del__(self) -> None:
        if _running.is_set() and sys.platform != "win32":
            timer = threading.Timer(SECOND_TRY, _send_again, [self._number])
            timer.daemon = True
            timer.start()


class DelayedStop:
    """A context in which a signal only asks us to finish, and after which it ends the command.
    To `select`, it is readable once a signal has come."""

    current: DelayedStop | None = None

    def __init__(self) -> None:
        self.asked_at: float | None = None
        self._number = 0

    def __enter__(self) -> DelayedStop:
        self._pipe = os.pipe()
        DelayedStop.current = self
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        DelayedStop.current = None
        for descriptor in self._pipe:
            os.close(descriptor)
        if self._number and kind is None:
            _leave(self._number)

    def fileno(self) -> int:
        return self._pipe[0]

    def put_off(self, number: int) -> bool:
        if self.asked_at is None:
            self.asked_at, self._number = time.monotonic(), number
            os.write(self._pipe[1], b"!")
        return number != signal.SIGINT or time.monotonic() < self.asked_at + PATIENCE


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """A signal that we were told to ignore, as by nohup, stays ignored."""
    for name in SIGNALS:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            set_insistent_handler(number, _handle)
    sys.unraisablehook = _report_unless_ours
    _running.set()
    try:
        yield
    finally:
        _running.clear()


def _handle(number: int, _frame: object) -> None:
    if not (DelayedStop.current and DelayedStop.current.put_off(number)):
        _leave(number)


def _leave(number: int) -> NoReturn:
    raise _exception_for(number)  # a variable here would keep it alive, through its traceback


def _exception_for(number: int) -> BaseException:
    error = KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
    vars(error)["reminder"] = _Reminder(number)
    return error


def _send_again(number: int) -> None:
    if _running.is_set():
        os.kill(os.getpid(), number)


def _report_unless_ours(dropped: sys.UnraisableHookArgs) -> None:
    if not hasattr(dropped.exc_value, "reminder"):
        sys.__unraisablehook__(dropped)
