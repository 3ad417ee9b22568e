"""How a signal ends the command: by unwinding the stack, which removes any unfinished output."""

from __future__ import annotations

import os
import signal
import sys
import threading
from typing import NoReturn

POLITE_KILLS = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU")
SECOND_TRY = 0.05  # seconds later


class _Killed(SystemExit):
    def __init__(self, number: int) -> None:
        super().__init__(128 + number)
        self.number = number


def exit_on_signals() -> None:
    for name in POLITE_KILLS:
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _leave)
    if sys.platform != "win32":
        sys.unraisablehook = _send_again


def _leave(number: int, _frame: object) -> NoReturn:
    raise _Killed(number)


def _send_again(dropped: sys.UnraisableHookArgs) -> None:
    """Python drops an exception that is raised in a finalizer, and every import runs one."""
    error = dropped.exc_value
    if not isinstance(error, KeyboardInterrupt | _Killed):
        sys.__unraisablehook__(dropped)
        return
    number = error.number if isinstance(error, _Killed) else signal.SIGINT
    timer = threading.Timer(SECOND_TRY, os.kill, (os.getpid(), number))
    timer.daemon = True
    timer.start()
