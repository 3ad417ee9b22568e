"""Opens what users name: a file, a compressed file, standard input, a stream or a corpus."""

from __future__ import annotations

import errno
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, cast

from lsazip.archive.foreign import packing_of
from lsazip.archive.frames import MAGIC
from lsazip.errors import DamagedError, InputError, LimitError, MissingDictionaryError
from lsazip.text.compressed import OPENERS
from lsazip.text.encodings import detect_encoding, known_encoding

SAMPLE_BYTES = 1 << 20  # how much of a file decides its encoding
_TAR_MARKS = (b"ustar\0", b"ustar  \0")
_ADVICE = "name its --encoding or, if it is binary, use --tokens bytes"


class NoTextError(InputError):
    """A file that is empty or binary."""


class Openable(Protocol):
    """A source that is not a file of the user's, such as a corpus."""

    @property
    def name(self) -> str: ...

    def open(self) -> IO[bytes]: ...


class Held:
    """Bytes in memory, which can be read again. Their `encoding`, if known, overrides any other."""

    def __init__(self, name: str, data: bytes, encoding: str | None = None) -> None:
        self.name, self.data, self.encoding = name, data, encoding

    def open(self) -> IO[bytes]:
        return io.BytesIO(self.data)


Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | Openable


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "(stream)"))


def plain_suffix(source: Source) -> str:
    """The suffix in lower case, under any of compression: ".csv" for "Counts.CSV.gz"."""
    path = Path(source_name(source).lower())
    return Path(path.stem).suffix if path.suffix in OPENERS else path.suffix


@contextmanager
def open_bytes(source: Source) -> Iterator[io.BufferedReader]:
    """The decompressed bytes of `source`. A first `peek` sees `SAMPLE_BYTES` of them."""
    try:
        with open_source(source) as stream:
            reader = io.BufferedReader(cast(Any, stream), SAMPLE_BYTES)
            try:
                yield reader
            finally:
                reader.detach()  # a caller's own stream stays open
    except MissingDictionaryError:
        advice = "was compressed with a dictionary: first unpack it with lsazip -d -D DICT"
        raise InputError(f"{source_name(source)}: {advice}") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, DamagedError) as error:
        if getattr(error, "errno", None) is not None:
            raise
        raise DamagedError(f"{source_name(source)}: cannot be decompressed: {error}") from error


@contextmanager
def open_text(source: Source, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """The text of `source`, with its own line ends and without a byte order mark."""
    name = source_name(source)
    if isinstance(source, Held):
        encoding = source.encoding or encoding
    with open_bytes(source) as stream:
        codec = known_encoding(encoding) if encoding else detected_encoding(stream.peek(), name)
        with decoding(codec, name) as reading_codec:
            text = io.TextIOWrapper(stream, reading_codec, newline="")
            try:
                yield text
            finally:
                text.detach()


@contextmanager
def decoding(codec: str, name: str) -> Iterator[str]:
    """Yields the codec to read with, and explains its failure."""
    try:
        yield "utf-8-sig" if codec == "utf-8" else codec
    except UnicodeError as error:
        cause = f" ({_wrong_bytes(error)})" if isinstance(error, UnicodeDecodeError) else ""
        raise InputError(f"{name}: is not all {codec} text{cause}: {_ADVICE}") from error


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Make a fault in a text name its file."""
    try:
        yield
    except (InputError, LimitError) as error:
        if str(error).startswith(f"{name}: "):
            raise
        raise type(error)(f"{name}: {error}") from None


def plain_line_ends(text: str) -> str:
    """With LF for each CRLF and CR."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encoding_of(text: io.TextIOWrapper) -> str:
    """The name to report for the encoding of a file from `open_text`."""
    return text.encoding.removesuffix("-sig")


def read_text(source: Source, encoding: str | None = None) -> tuple[str, str]:
    """All the text of `source`, and the name of its encoding."""
    with open_text(source, encoding) as text:
        return text.read(), encoding_of(text)


def check_unpacked(head: bytes, name: str) -> None:
    """Only a file's name has it decompressed, so a pipe or a `.zst` file is still packed."""
    if packing := ("an lsazip", "lsazip -d") if head.startswith(MAGIC) else packing_of(head):
        raise NoTextError("{}: is {} file: first unpack it with {}".format(name, *packing))
    if head.startswith(_TAR_MARKS, 257):
        raise NoTextError(f"{name}: is a tar file: unpack it with tar -xf, and give its files")


def open_source(source: Source) -> AbstractContextManager[IO[bytes]]:
    if isinstance(source, str | os.PathLike):
        if source == "-":
            if sys.stdin is None:
                raise OSError(errno.EBADF, "standard input is closed")
            return nullcontext(sys.stdin.buffer)
        path = Path(source)
        opener = OPENERS.get(path.suffix.lower())
        return opener(path) if opener else path.open("rb")
    if hasattr(source, "readinto"):
        return nullcontext(cast(IO[bytes], source))
    if hasattr(source, "open"):
        return source.open()
    raise TypeError(f"expected a path, a corpus or a binary stream, not {type(source).__name__}")


def _wrong_bytes(error: UnicodeDecodeError) -> str:
    before = error.object[: error.start].decode(error.encoding, "ignore")[-20:]
    return f"{error.reason} after {before!r}" if before else error.reason


def detected_encoding(sample: bytes, name: str) -> str:
    encoding = detect_encoding(sample, is_whole=len(sample) < SAMPLE_BYTES)
    if encoding is None:
        check_unpacked(sample, name)
        raise NoTextError(f"{name}: is not text in any common encoding: {_ADVICE}")
    return encoding
