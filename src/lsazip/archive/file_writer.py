"""Writing an archive to a file, so that whatever `write` accepted ends up in it."""

from __future__ import annotations

import io
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from lsazip.archive.appending import AppendedFile
from lsazip.archive.guard import Forked, Guard
from lsazip.archive.transfer import byte_view, is_seekable, path_of, write_all
from lsazip.archive.writing import FLUSH_BLOCK, FLUSH_FRAME, Compressor, stored_archive
from lsazip.system import locks
from lsazip.system.forks import ForkWatcher
from lsazip.system.signals import HeldSignals

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.archive.transfer import File

SHORT_WRITES = 2**16  # bytes that are gathered, since there are too many to pass on one by one
LONGEST_STEP = 2**24  # bytes, which bounds how long a signal is held


class FileWriter(ForkWatcher):
    """Each step runs with signals held, so that no handler finds it half done. Whoever calls
    `end` or `close` holds them."""

    def __init__(self, file: File, mode: str, new_compressor: Callable[[], Compressor]) -> None:
        compressor = new_compressor()  # a wrong option must not cost the file
        path = path_of(file, "write")
        self.file: Any = file
        self.had_data = mode == "ab" and is_seekable(file) and file.tell() > 0
        if path is not None and mode == "ab":
            self.file = AppendedFile(path, compressor.dictionary_hash)
            self.had_data = self.file.had_data
        elif path is not None:
            self.file = io.FileIO(path, mode)
        self._owned = path is not None
        self._new_compressor, self._compressor = new_compressor, compressor
        self._ended_at = -1  # how much data there was when a flush last ended an archive
        self._guard = Guard(self._stop)
        self._lines = bytearray()
        self._gathering = True
        self._passed = 0
        self._ending = self._ended = self._closed = False
        super().__init__()

    def tell(self) -> int:
        return self._passed + len(self._lines)

    def write(self, data: Buffer) -> int:
        if type(data) is bytes and len(self._lines) + len(data) < SHORT_WRITES and self._gathering:
            self._lines += data
            if self._gathering:  # still, so whoever ends the archive will find these bytes
                return len(data)
            self._guard.check()
            raise ValueError("the file was closed during the write")
        with byte_view(data) as view, self._guard.lock:
            for start in range(0, len(view) or 1, LONGEST_STEP):
                with HeldSignals():
                    self._step(view[start : start + LONGEST_STEP])
            return len(view)

    def flush(self, mode: int) -> None:
        if mode not in (FLUSH_BLOCK, FLUSH_FRAME):
            raise ValueError(f"mode must be FLUSH_BLOCK or FLUSH_FRAME, not {mode!r}")
        if self._ending or isinstance(self._guard.failure, Forked):
            return
        with self._guard.lock, HeldSignals(), self._guard:
            if not self._ended:
                self._flush(mode)
                if mode == FLUSH_FRAME:
                    self._compressor = self._new_compressor()

    def expect_end(self) -> None:
        """The end is next, so a flush would only cost bytes."""
        self._ending = True

    def end(self) -> None:
        """Complete the archive. Later writes, as from finalizers at exit, become archives of
        their own."""
        self.expect_end()
        with self._guard.lock:
            try:
                # After a failure data is missing, so the archive is left without its end.
                if not self._ended and not self._guard.failure:
                    with self._guard:
                        self._gathering, self._ended = False, True
                        self._flush(FLUSH_FRAME)
            finally:
                if self._guard.failure and isinstance(self.file, AppendedFile):
                    with suppress(OSError, ValueError):
                        self.file.take_back()

    def close(self) -> None:
        with self._guard.lock:
            try:
                self.end()
            finally:
                self._closed = True
                if self._owned and not self.file.closed:
                    locks.unlock(self.file.fileno())
                    self.file.close()

    def after_fork(self) -> None:
        self._guard.failure = Forked("the file is being written by the parent process")
        self._gathering = False
        if self._owned:
            self.file.close()  # or the lock would outlive a parent that is killed

    def _flush(self, mode: int) -> None:
        if self.tell() != self._ended_at:  # or an empty archive would follow
            self._put(self._compress_lines() + self._compressor.flush(mode))
            self._keep(whole=mode == FLUSH_FRAME)
        if mode == FLUSH_FRAME:
            self._ended_at = self._passed

    def _step(self, data: memoryview) -> None:
        if self._closed:
            raise ValueError("I/O operation on closed file")
        with self._guard:
            if self._ended:
                self._put(stored_archive(data))
                self._keep(whole=True)
            else:
                self._put(self._compress_lines() + self._compressor.compress(data))
            self._passed += len(data)

    def _compress_lines(self) -> bytes:
        lines = bytes(self._lines)
        del self._lines[: len(lines)]  # not `clear`, for another thread may have added more
        self._passed += len(lines)
        return self._compressor.compress(lines)

    def _put(self, data: bytes) -> None:
        if isinstance(self.file, AppendedFile):
            self.file.add(data)
        elif data:
            write_all(self.file, data)
            # At once, since a child would inherit the buffer and write it again.
            if hasattr(self.file, "flush"):
                self.file.flush()

    def _keep(self, whole: bool) -> None:
        if isinstance(self.file, AppendedFile):
            self.file.keep(whole)

    def _stop(self) -> None:
        self._gathering = False
        self._compressor.cancel()
