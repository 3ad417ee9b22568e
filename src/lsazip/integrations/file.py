"""The file object for libraries that put a TextIOWrapper of their own around it."""

from __future__ import annotations

from typing import IO

from lsazip.archive.files import LsazipFile


class WrappedFile(LsazipFile):
    """A wrapper writes UTF-16's byte order mark only if its file is seekable and at position 0."""

    also_close: IO[bytes] | None = None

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
