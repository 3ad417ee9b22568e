"""Opens what users name: a file, a compressed file, standard input, a stream or a corpus."""

from __future__ import annotations

import codecs
import errno
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, cast

from lsazip.errors import DamagedError, InputError

SAMPLE_BYTES = 1 << 20  # how much of a file decides its encoding
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # by preference, when several fit
_MAX_CHAOS = 1.1  # as Windows-1252, short Western texts score up to 1 and Cyrillic ones about 2
_ACCENTED_RUN = re.compile("[À-ÖØ-öø-ÿ]{5,}")  # words of another script, read as Western
_MAX_RUN_SHARE = 0.1  # of the accented letters
_CONTROLS = re.compile("[\x00-\x07\x0e-\x19]")
_MAX_CONTROL_SHARE = 0.01
_DECOMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lsz": "lsazip"}
_ADVICE = "name its --encoding or, if it is binary, use --tokens bytes"


class NoTextError(InputError):
    """A file that is empty, binary or in an unknown encoding."""


class Openable(Protocol):
    """A source that is not a file of the user's, such as a corpus."""

    @property
    def name(self) -> str: ...

    def open(self) -> IO[bytes]: ...


Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | Openable


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "(stream)"))


def plain_suffix(source: Source) -> str:
    """The suffix in lower case, under any of compression: ".csv" for "Counts.CSV.gz"."""
    path = Path(source_name(source).lower())
    return Path(path.stem).suffix if path.suffix in _DECOMPRESSORS else path.suffix


@contextmanager
def open_bytes(source: Source) -> Iterator[io.BufferedReader]:
    """The decompressed bytes of `source`. A first `peek` sees `SAMPLE_BYTES` of them."""
    try:
        with _open(source) as stream:
            reader = io.BufferedReader(cast(Any, stream), SAMPLE_BYTES)
            try:
                yield reader
            finally:
                reader.detach()  # a caller's own stream stays open
    except (OSError, EOFError, zlib.error, lzma.LZMAError, DamagedError) as error:
        if getattr(error, "errno", None) is not None:
            raise
        raise DamagedError(f"{source_name(source)}: cannot be decompressed: {error}") from error


@contextmanager
def open_text(source: Source, encoding: str | None = None) -> Iterator[io.TextIOWrapper]:
    """The text of `source`, with its own line ends and without a byte order mark."""
    name = source_name(source)
    with open_bytes(source) as stream:
        codec = _known(encoding) if encoding else _detect(stream.peek(), name)
        text = io.TextIOWrapper(stream, "utf-8-sig" if codec == "utf-8" else codec, newline="")
        try:
            yield text
        except UnicodeError as error:
            cause = f" ({_wrong_bytes(error)})" if isinstance(error, UnicodeDecodeError) else ""
            raise NoTextError(f"{name}: is not all {codec} text{cause}: {_ADVICE}") from error
        finally:
            text.detach()


def encoding_of(text: io.TextIOWrapper) -> str:
    """The name to report for the encoding of a file from `open_text`."""
    return text.encoding.removesuffix("-sig")


def read_text(source: Source, encoding: str | None = None) -> tuple[str, str]:
    """All the text of `source`, and the name of its encoding."""
    with open_text(source, encoding) as text:
        return text.read(), encoding_of(text)


def _open(source: Source) -> AbstractContextManager[IO[bytes]]:
    if isinstance(source, str | os.PathLike):
        if source == "-":
            if sys.stdin is None:
                raise OSError(errno.EBADF, "standard input is closed")
            return nullcontext(sys.stdin.buffer)
        module = _DECOMPRESSORS.get(Path(source).suffix.lower(), "io")
        return cast(IO[bytes], import_module(module).open(source, "rb"))
    if hasattr(source, "readinto"):
        return nullcontext(cast(IO[bytes], source))
    if hasattr(source, "open"):
        return source.open()
    raise TypeError(f"expected a path, a corpus or a binary stream, not {type(source).__name__}")


def _wrong_bytes(error: UnicodeDecodeError) -> str:
    before = error.object[: error.start].decode(error.encoding, "ignore")[-20:]
    return f"{error.reason} after {before!r}" if before else error.reason


def _known(encoding: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, UnicodeError):
        raise ValueError(f"--encoding {encoding} is not a known text encoding") from None
    return codecs.lookup(encoding).name


def _detect(sample: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    if len(sample) == SAMPLE_BYTES:  # it may end inside a character
        wide = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        decode = codecs.utf_16_decode if wide else codecs.utf_8_decode
        sample = sample[: decode(sample, "ignore", False)[1]]
    matches = from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=_MAX_CHAOS, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    encoding = match.encoding if match else None
    if encoding in (None, "cp1252") and _is_mostly_utf8(sample):
        return "utf-8"  # so that reading fails at the damage
    if (
        encoding is None
        or _is_binary(str(match)[:4096])
        or (encoding == "cp1252" and _is_other_script(str(match)))
    ):
        raise NoTextError(f"{name}: is not text in UTF-8, UTF-16 or Windows-1252: {_ADVICE}")
    return codecs.lookup(encoding).name


def _is_mostly_utf8(sample: bytes) -> bool:
    """Nearly any bytes pass for Windows-1252, and so would UTF-8 that was cut short."""
    text = sample.decode("utf-8", "replace")
    wrong = text.count("\ufffd")
    return 0 < 2 * wrong < len(text) - len(text.encode("ascii", "ignore"))


def _is_other_script(text: str) -> bool:
    in_runs = sum(map(len, _ACCENTED_RUN.findall(text)))
    return in_runs > _MAX_RUN_SHARE * (len(text) - len(text.encode("ascii", "ignore")))


def _is_binary(text: str) -> bool:
    return len(_CONTROLS.findall(text)) > _MAX_CONTROL_SHARE * len(text)
