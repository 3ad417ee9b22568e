"""Pipes that carry much data."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import IO

WIDE = 2**20  # the most that Linux allows every user


def widen(pipe: IO[bytes]) -> None:
    """Let a pipe hold more, so that its two ends take turns less often. Others are left alone."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError, AttributeError):
            if fcntl.fcntl(pipe.fileno(), fcntl.F_GETPIPE_SZ) < WIDE:
                fcntl.fcntl(pipe.fileno(), fcntl.F_SETPIPE_SZ, WIDE)
