"""Tells whether two names, or a name and an open file, are the same file."""

from __future__ import annotations

import os

Identity = tuple[int, int] | str


def identity(file: int | str | os.PathLike[str]) -> Identity:
    """Equal for the same file, however it was reached. OSError if there is none.

    An inode of 0 says nothing, and Windows gives that for pipes, devices and some network drives.
    Then only the name is left to go by.
    """
    status = os.stat(file)  # noqa: PTH116
    if status.st_ino:
        return status.st_dev, status.st_ino
    if isinstance(file, int):
        return f"descriptor {file}"
    return os.path.normcase(os.path.realpath(file))
