"""Pipes that carry much data."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import IO

# More gains little, and Linux shrinks all the new pipes of a user whose pipes hold 64 MiB.
WIDE = 2**18
PAUSE = 2  # milliseconds between looks at a pipe


def widen(pipe: IO[bytes]) -> None:
    """Let a pipe hold more, so that its two ends take turns less often. Others are left alone."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError, AttributeError):
            if fcntl.fcntl(pipe.fileno(), fcntl.F_GETPIPE_SZ) < WIDE:
                fcntl.fcntl(pipe.fileno(), fcntl.F_SETPIPE_SZ, WIDE)


def wait_until_read(pipe: IO[bytes]) -> None:
    """Return once all that was written has been read, or the reader has gone."""
    if sys.platform == "linux":
        import fcntl
        import select
        import termios

        gone = select.poll()
        gone.register(pipe, select.POLLERR)
        while any(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4))) and not gone.poll(PAUSE):
            pass
