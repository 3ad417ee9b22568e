"""The file object for libraries that put a TextIOWrapper of their own around it."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import IO, Any

from lsazip.archive.files import LsazipFile
from lsazip.system.identity import identity


class WrappedFile(LsazipFile):
    """A wrapper writes UTF-16's byte order mark only if its file is seekable and at position 0."""

    also_close: IO[bytes] | None = None

    def __init__(self, file: Any, mode: str = "r", **options: Any) -> None:
        # By its path, a local file gets the lock and the repair that an append needs.
        super().__init__((mode.startswith("a") and _path_behind(file)) or file, mode, **options)

    def seekable(self) -> bool:
        return self.writable() or super().seekable()

    def tell(self) -> int:
        return super().tell() or int(self._writer is not None and self._writer.had_data)

    def close(self) -> None:
        try:
            super().close()
        finally:
            if self.also_close is not None:
                self.also_close.close()


class ProtocolFile(WrappedFile):
    """A file of lsz://. It is the data already, though its name may end in .lsz."""


def _path_behind(file: Any) -> str | None:
    """The path of a regular file that a library has just opened for us."""
    with suppress(AttributeError, OSError, TypeError, ValueError):
        path = os.fsdecode(file.name)
        if os.path.isfile(path) and identity(path) == identity(file.fileno()):  # noqa: PTH113
            return path
    return None
