"""Getting what was written onto the disk."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable
from pathlib import Path

if sys.platform != "win32":
    import fcntl

UNSUPPORTED = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY}


def sync(descriptor: int) -> bool:
    """Wait until a file is on the disk. False if its file system offers no way to."""
    # On macOS fsync stops at the drive's cache. Some network shares there offer nothing more.
    if sys.platform == "darwin" and _supported(fcntl.fcntl, descriptor, fcntl.F_FULLFSYNC):
        return True
    return _supported(os.fsync, descriptor)


def sync_folder(folder: Path) -> None:
    """Wait until the names in `folder` are on the disk, where that takes a step of its own."""
    if sys.platform == "win32":
        return
    try:
        descriptor = os.open(folder, os.O_RDONLY)
    except PermissionError:  # a drop box, which we may write to and not read
        return os.sync()
    try:
        sync(descriptor)
    finally:
        os.close(descriptor)


def _supported(call: Callable[..., object], *arguments: int) -> bool:
    try:
        call(*arguments)
    except OSError as error:
        if error.errno in UNSUPPORTED:
            return False
        raise
    return True
