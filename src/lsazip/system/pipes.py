"""Pipes that carry much data."""

from __future__ import annotations

import sys
from contextlib import suppress

WIDE = 2**20  # the most that Linux allows every user


def widen(descriptor: int) -> None:
    """Let a pipe hold more, so that its two ends take turns less often. Others are left alone."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            if fcntl.fcntl(descriptor, fcntl.F_GETPIPE_SZ) < WIDE:
                fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, WIDE)
