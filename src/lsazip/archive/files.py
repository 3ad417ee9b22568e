"""Archives as file objects."""

from __future__ import annotations

import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Unpack, overload

from lsazip.archive.guard import Guard
from lsazip.archive.reading import read_data
from lsazip.archive.transfer import AppendedFile, byte_view, write_all
from lsazip.archive.writing import Compressor, Options

if TYPE_CHECKING:
    from typing_extensions import Buffer

    File = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes]

BUFFER_SIZE = 2**16
MODES = {access + kind for access in "rwxa" for kind in ("", "b", "t")}


class _Stream(io.IOBase):
    """Offers no `fileno`: a library that saw one would go round us to the archive's own bytes."""

    def __init__(self) -> None:
        self._file: IO[bytes]
        self._owned = False
        self._position = 0

    def _attach(self, file: File, mode: str) -> None:
        method = "read" if mode == "rb" else "write"
        if isinstance(file, str | bytes | os.PathLike):
            path = os.fsdecode(file)
            self._file = AppendedFile(path) if mode == "ab" else Path(path).open(mode)  # noqa: SIM115
            self._owned = True
        elif isinstance(file, io.TextIOBase) or not hasattr(file, method):
            raise TypeError(f"expected a path or a binary file, not a {type(file).__name__}")
        else:
            self._file = file

    @property
    def name(self) -> Any:
        return self._file.name

    def tell(self) -> int:
        self._check_open()
        return self._position

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def close(self) -> None:
        super().close()
        if self._owned:
            self._file.close()


class _Reader(_Stream, io.RawIOBase):
    mode = "rb"

    def __init__(self, file: File, threads: int | None, memlimit: int | None) -> None:
        super().__init__()
        self._limits = threads, memlimit
        self._attach(file, "rb")
        self._start = self._file.tell() if self.seekable() else 0
        self._guard = Guard(lambda: None)
        self._begin()

    def _begin(self) -> None:
        self._blocks = read_data(self._file, *self._limits)
        self._block = memoryview(b"")
        self._block_start = self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return hasattr(self._file, "seekable") and self._file.seekable()

    def readinto(self, buffer: Buffer, /) -> int:
        with memoryview(buffer) as view, self._guard:
            piece = self._advance(len(view))
            view[: len(piece)] = piece
            return len(piece)

    def readall(self) -> bytes:
        with self._guard:
            return b"".join(iter(lambda: self._advance(sys.maxsize), b""))

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence not in (io.SEEK_SET, io.SEEK_CUR, io.SEEK_END):
            raise ValueError(f"invalid whence: {whence}")
        with self._guard:
            if whence == io.SEEK_END:
                self._skip_to(sys.maxsize)
            target = max(offset if whence == io.SEEK_SET else self._position + offset, 0)
            if target < self._block_start:
                self._blocks.close()
                self._file.seek(self._start)
                self._begin()
            self._position = min(self._position, target)
            self._skip_to(target)
            return self._position

    def close(self) -> None:
        if hasattr(self, "_blocks"):
            self._blocks.close()
        super().close()

    def _skip_to(self, target: int) -> None:
        while self._position < target and self._advance(target - self._position):
            pass

    def _advance(self, size: int) -> memoryview:
        """The next bytes, at most `size`, and none only at the end."""
        while self._position == self._block_start + len(self._block):
            data = next(self._blocks, None)
            if data is None:
                break
            self._block, self._block_start = memoryview(data), self._position
        piece = self._block[self._position - self._block_start :][:size]
        self._position += len(piece)
        return piece


class _Writer(_Stream, io.BufferedIOBase):
    """Does its own buffering. Under a BufferedWriter the garbage collector might close it first,
    and the archive would lack the buffer's bytes and yet look whole."""

    mode = "wb"

    def __init__(self, file: File, mode: str, compressor: Compressor) -> None:
        super().__init__()
        self._compressor = compressor
        self._guard = Guard(compressor.cancel)
        self._lines = bytearray()  # short writes, which are too many to pass on one by one
        with self._guard:
            self._attach(file, mode)

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer, /) -> int:
        self._check_open()
        if type(data) is bytes and len(self._lines) + len(data) < BUFFER_SIZE:
            self._guard.check()
            self._lines += data
            return len(data)
        with byte_view(data) as view, self._guard:
            self._pass_lines()
            self._pass(view)
            return view.nbytes

    def tell(self) -> int:
        return super().tell() + len(self._lines)

    def close(self) -> None:
        try:
            # After a failure data is missing, so the archive is left without its end.
            if not self.closed and not self._guard.failed:
                with self._guard:
                    self._pass_lines()
                    write_all(self._file, self._compressor.flush())
        finally:
            # A cut archive would hide all that is appended after it.
            if self._guard.failed and self._owned and isinstance(self._file, AppendedFile):
                with suppress(OSError, ValueError):
                    self._file.take_back()
            super().close()

    def _pass_lines(self) -> None:
        lines = bytes(self._lines)
        del self._lines[: len(lines)]  # not `clear`, for another thread may have added more
        self._pass(memoryview(lines))

    def _pass(self, data: memoryview) -> None:
        write_all(self._file, self._compressor.compress(data))
        self._position += data.nbytes


@overload
def open(
    filename: File,
    mode: Literal["r", "rb", "w", "wb", "x", "xb", "a", "ab"] = "rb",
    *,
    predictor: str | None = None,
    **options: Unpack[Options],
) -> IO[bytes]: ...


@overload
def open(
    filename: File,
    mode: Literal["rt", "wt", "xt", "at"],
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    predictor: str | None = None,
    **options: Unpack[Options],
) -> io.TextIOWrapper: ...


def open(
    filename: File,
    mode: str = "rb",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    predictor: str | None = None,
    **options: Unpack[Options],
) -> IO[Any]:
    """Open an archive by its path or as a binary file object, as `lzma.open` does.

    `mode` is r, w, x or a, then b (the default) or t. Writing takes the options of `Compressor`,
    and reading takes `threads` and `memlimit`. An archive is complete only once it is closed.
    """
    if mode not in MODES:
        raise ValueError(f"invalid mode: {mode!r}")
    text = mode.endswith("t")
    if text:
        encoding = io.text_encoding(encoding)
        io.TextIOWrapper(io.BytesIO(), encoding, errors, newline)  # fail before a file is emptied
    elif (encoding, errors, newline) != (None, None, None):
        raise ValueError("encoding, errors and newline need a text mode, such as 'rt'")
    binary: Any
    if not mode.startswith("r"):
        binary = _Writer(filename, mode[0] + "b", Compressor(predictor, **options))
    elif predictor is None and options.keys() <= {"threads", "memlimit"}:
        reader = _Reader(filename, options.get("threads"), options.get("memlimit"))
        binary = io.BufferedReader(reader, BUFFER_SIZE)
    else:
        raise ValueError("an archive names its own model: reading takes only threads and memlimit")
    return (
        io.TextIOWrapper(binary, encoding, errors, newline, write_through=True) if text else binary
    )
