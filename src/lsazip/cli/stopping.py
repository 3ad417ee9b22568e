"""How a signal ends the command: by unwinding the stack, which removes any unfinished output."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")
SECOND_TRY = 0.05  # seconds later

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


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """A signal that we were told to ignore, as by nohup, stays ignored."""
    for name in SIGNALS:
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, _leave)
    sys.unraisablehook = _report_unless_ours
    _running.set()
    try:
        yield
    finally:
        _running.clear()


def _leave(number: int, _frame: object) -> NoReturn:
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
