"""Opens what users name: a file, a compressed file, standard input, a stream or a corpus."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, cast

from lsazip.errors import DamagedError, InputError, LimitError, MissingDictionaryError
from lsazip.text.compressed import OPENERS, UNPACKING_ERRORS
from lsazip.text.decoding import NoTextError as NoTextError
from lsazip.text.decoding import TextStream
from lsazip.text.encodings import SAMPLE_BYTES
from lsazip.text.pipes import arriving, is_pipe

CHUNK_BYTES = 1 << 18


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
    except UNPACKING_ERRORS as error:
        if getattr(error, "errno", None) is not None:
            raise
        raise DamagedError(f"{source_name(source)}: cannot be decompressed: {error}") from error


@contextmanager
def open_text(
    source: Source, encoding: str | None = None, live: bool = False
) -> Iterator[TextStream]:
    """The text of `source`. With `live`, a pipe gives what it has whenever its writer pauses."""
    name = source_name(source)
    if isinstance(source, Held):
        encoding = source.encoding or encoding
    if live and isinstance(source, str | os.PathLike) and is_pipe(name):
        with open_source(source) as pipe:
            yield TextStream(arriving(cast(io.BufferedReader, pipe), CHUNK_BYTES), name, encoding)
    else:
        with open_bytes(source) as stream:
            yield TextStream(iter(partial(stream.read, CHUNK_BYTES), b""), name, encoding)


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


def read_text(source: Source, encoding: str | None = None) -> tuple[str, str]:
    """All the text of `source`, and the name of its encoding."""
    with open_text(source, encoding) as text:
        return text.read(), text.encoding


def open_source(source: Source) -> AbstractContextManager[IO[bytes]]:
    if isinstance(source, str | os.PathLike):
        if source == "-":
            if sys.stdin is None:
                raise OSError(errno.EBADF, "standard input is closed")
            return nullcontext(sys.stdin.buffer)
        path = Path(source)
        opener = OPENERS.get(path.suffix.lower())
        return opener.read(path) if opener else path.open("rb")
    if hasattr(source, "readinto"):
        return nullcontext(cast(IO[bytes], source))
    if hasattr(source, "open"):
        return source.open()
    raise TypeError(f"expected a path, a corpus or a binary stream, not {type(source).__name__}")
