"""An exclusive lock on an open file. The system drops it when its holder dies."""

from __future__ import annotations

import errno
import os
import sys
import time
from contextlib import suppress

PAUSE = 0.01  # seconds between tries
BUSY = {errno.EAGAIN, errno.EACCES}

if sys.platform == "win32":
    import msvcrt

    def _set(descriptor: int, locked: bool) -> None:
        os.lseek(descriptor, 2**62, os.SEEK_SET)  # a lock here bars readers, so it is past any data
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)

else:
    import fcntl

    def _set(descriptor: int, locked: bool) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN)


def lock(descriptor: int, seconds: float) -> bool:
    """False if another still holds it after `seconds`. Without locks, nobody can hold one."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            _set(descriptor, True)
        except OSError as error:
            if error.errno in BUSY:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(PAUSE)
                continue
        return True


def unlock(descriptor: int) -> None:
    """Closing does this too, but not while a child that was forked meanwhile has the file."""
    with suppress(OSError):
        _set(descriptor, False)
