"""Archives as file objects."""

from __future__ import annotations

import gc
import io
import sys
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any, Literal, Unpack, cast, overload
from weakref import WeakKeyDictionary

from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.dictionaries import load_priors
from lsazip.archive.file_reader import FileReader
from lsazip.archive.file_writer import FileWriter
from lsazip.archive.shards import Shard, as_shard
from lsazip.archive.writing import FLUSH_BLOCK, FLUSH_FRAME, Compressor, WriterOptions
from lsazip.system.shutdown import after_exit_handlers
from lsazip.system.signals import HeldSignals

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.archive.transfer import File

BUFFER_SIZE = 2**16
TEXT_CHUNK = 2**15  # bytes that text mode asks for at once, since each request runs Python code
BINARY_MODES = [access + kind for access in "rwxa" for kind in ("", "b")]
TEXT_MODES = [access + "t" for access in "rwxa"]
READING_OPTIONS = ("threads", "memlimit", "dictionary", "shard")
WRITING_OPTIONS = frozenset({"predictor", *WriterOptions.__annotations__})

# This also keeps the collector from closing a writer's file before the writer.
_WRITERS: WeakKeyDictionary[LsazipFile, FileWriter] = WeakKeyDictionary()


class LsazipFile(io.BufferedIOBase):
    """An archive as a binary file, as `lzma.LZMAFile` is. `open` has the same arguments.

    It offers no `fileno`: a library that saw one would go round it to the archive's own bytes.
    """

    FLUSH_BLOCK, FLUSH_FRAME = FLUSH_BLOCK, FLUSH_FRAME

    closed = False  # a plain attribute, since text mode asks for it at every line
    _reader: io.BufferedReader[FileReader] | None = None
    _writer: FileWriter | None = None
    _poses_as_seekable = False

    def __init__(
        self,
        filename: File,
        mode: str = "r",
        *,
        shard: tuple[int, int] | Shard | None = None,
        predictor: str | None = None,
        **options: Unpack[WriterOptions],
    ) -> None:
        if mode not in BINARY_MODES:
            raise ValueError(f"invalid mode: {mode!r}")
        if not mode.startswith("r"):
            if shard is not None:
                raise ValueError("shard is for reading")
            options["dictionary"] = load_priors(options.get("dictionary"))
            new_compressor = partial(Compressor, predictor, **options)
            self._writer = FileWriter(filename, mode[0] + "b", new_compressor)
            _WRITERS[self] = self._writer
            after_exit_handlers(_end_open_files)
        else:
            _check_for_reading({"predictor": predictor, **options})
            limits = options.get("threads"), options.get("memlimit")
            new_decoder = partial(
                BlockDecoder, *limits, None, load_priors(options.get("dictionary"))
            )
            raw = FileReader(filename, new_decoder, None if shard is None else as_shard(shard))
            self._reader = io.BufferedReader(raw, BUFFER_SIZE)
            if type(self).readline is LsazipFile.readline:  # so that lines cost no call in Python
                self.readline = self._reader.readline  # type: ignore[method-assign]
        self.mode = "wb" if self._writer else "rb"

    def __del__(self) -> None:
        """A reader closes itself, and not before the last user of its `readline` has gone."""
        if self._reader is None:
            super().__del__()

    @property
    def name(self) -> Any:
        return (self._writer or self._reading().raw).file.name

    def readable(self) -> bool:
        self._check_open()
        return self._reader is not None

    def writable(self) -> bool:
        return not self.readable()

    def seekable(self) -> bool:
        return self._reading().seekable() if self.readable() else self._poses_as_seekable

    def tell(self) -> int:
        return self._reading().tell() if self.readable() else self._writing().tell()

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if self._writer:
            raise io.UnsupportedOperation("an archive can seek only while it is open for reading")
        return self._reading().seek(offset, whence)

    def peek(self, size: int = -1, /) -> bytes:
        return self._reading().peek(size)

    def read(self, size: int | None = -1, /) -> bytes:
        return self._expecting(size).read(size)

    def read1(self, size: int = -1, /) -> bytes:
        return self._reading().read1(BUFFER_SIZE if size < 0 else size)

    def readinto(self, buffer: Buffer, /) -> int:
        return self._expecting(memoryview(buffer).nbytes).readinto(buffer)

    def readline(self, size: int | None = -1, /) -> bytes:
        return (self._reader or self._reading()).readline(size)

    def write(self, data: Buffer, /) -> int:
        return (self._writer or self._writing()).write(data)

    def flush(self, mode: int = FLUSH_BLOCK) -> None:
        """Hand all that was written to the operating system, in a form that decodes. With
        FLUSH_FRAME also end the archive, so that later data starts another."""
        self._check_open()
        if self._writer:
            self._writer.flush(mode)

    def close(self) -> None:
        with HeldSignals() if self._writer else nullcontext():
            try:
                if inner := self._writer or self._reader:
                    inner.close()
            finally:
                self.closed = True

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def _reading(self) -> io.BufferedReader[FileReader]:
        if self._reader is None:
            raise io.UnsupportedOperation("the file is not open for reading")
        return self._reader

    def _expecting(self, size: int | None) -> io.BufferedReader[FileReader]:
        reader = self._reading()
        if reader.raw.is_remote:
            reader.raw.expect(sys.maxsize if size is None or size < 0 else reader.tell() + size)
        return reader

    def _writing(self) -> FileWriter:
        if self._writer is None:
            raise io.UnsupportedOperation("the file is not open for writing")
        return self._writer


def _check_for_reading(options: dict[str, object]) -> None:
    """As in `lzma`, code that opens files both ways may pass a writer's options as None."""
    for name, value in options.items():
        if name not in WRITING_OPTIONS:
            raise TypeError(f"unexpected keyword argument {name!r}")
        if name not in READING_OPTIONS and value is not None and value is not False:
            raise ValueError(
                f"{name} is for writing, since an archive names its own model:"
                f" reading takes {', '.join(READING_OPTIONS)}"
            )


class _TextFile(io.TextIOWrapper):
    buffer: LsazipFile

    def __init__(
        self, binary: LsazipFile, encoding: str, errors: str | None, newline: str | None
    ) -> None:
        # The wrapper gets a byte order mark right only on a file that it takes for seekable:
        # it writes one if the position is 0.
        binary._poses_as_seekable = True
        if binary._writing().had_data:
            binary.tell = lambda: 1  # type: ignore[method-assign]
        super().__init__(cast(IO[bytes], binary), encoding, errors, newline, write_through=True)
        vars(binary).pop("tell", None)
        binary._poses_as_seekable = False

    def close(self) -> None:
        self.buffer._writing().expect_end()
        super().close()


def _end_open_files() -> None:
    """Complete each archive that is still open, with what any wrapper around it holds."""
    with HeldSignals(), ExitStack() as ends:  # so that one failure spoils no other file
        for file, writer in list(_WRITERS.items()):
            if not file.closed:
                writer.expect_end()
                ends.callback(writer.end)
                ends.callback(_flush_wrappers, file)


def _flush_wrappers(file: io.IOBase) -> None:
    for wrapper in gc.get_referrers(file):
        if issubclass(type(wrapper), io.TextIOWrapper | io.BufferedWriter):
            _flush_wrappers(wrapper)
            with suppress(ValueError):  # detached, or not to be written by this process
                wrapper.flush()


@overload
def open(
    filename: File,
    mode: Literal["r", "rb", "w", "wb", "x", "xb", "a", "ab"] = "rb",
    *,
    shard: tuple[int, int] | None = None,
    predictor: str | None = None,
    **options: Unpack[WriterOptions],
) -> LsazipFile: ...


@overload
def open(
    filename: File,
    mode: Literal["rt", "wt", "xt", "at"],
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    shard: tuple[int, int] | None = None,
    predictor: str | None = None,
    **options: Unpack[WriterOptions],
) -> io.TextIOWrapper: ...


def open(
    filename: File,
    mode: str = "rb",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    shard: tuple[int, int] | None = None,
    predictor: str | None = None,
    **options: Unpack[WriterOptions],
) -> LsazipFile | io.TextIOWrapper:
    """Open an archive by its path or as a binary file object, as `lzma.open` does.

    `mode` is r, w, x or a, then b (the default) or t. Writing takes the options of `Compressor`,
    and reading takes `threads`, `memlimit` and `dictionary`. With `shard=(i, n)` it reads only the
    i-th of n stretches of whole lines, counting from 0.
    """
    if mode not in TEXT_MODES:
        if mode in BINARY_MODES and (encoding, errors, newline) != (None, None, None):
            raise ValueError("encoding, errors and newline need a text mode, such as 'rt'")
        return LsazipFile(filename, mode, shard=shard, predictor=predictor, **options)
    text_options = io.text_encoding(encoding), errors, newline
    trial = io.TextIOWrapper(io.BytesIO(), *text_options)  # fail before a file is emptied
    lines = None if shard is None else as_shard(shard)._replace(encoding=trial.encoding)
    binary = LsazipFile(filename, mode[0], shard=lines, predictor=predictor, **options)
    if binary.readable():
        text = io.TextIOWrapper(cast(IO[bytes], binary), *text_options)
        text._CHUNK_SIZE = TEXT_CHUNK  # type: ignore[attr-defined]
        return text
    return _TextFile(binary, *text_options)
