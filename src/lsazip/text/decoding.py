"""Turns the bytes of a file or a pipe into text, a piece at a time."""

from __future__ import annotations

import codecs
import sys
import warnings
from collections.abc import Iterator
from itertools import chain

from lsazip.archive.foreign import packing_of
from lsazip.archive.frames import MAGIC
from lsazip.errors import InputError
from lsazip.text.encodings import SAMPLE_BYTES, detect_encoding, known_encoding

DAMAGE = "\udcff"  # stands for bytes that do not fit the encoding, since no text holds it
_MARK_DAMAGE = "lsazip.mark_damage"
_ADVICE = "name its --encoding or, if it is binary, use --tokens bytes"
_TAR_MARKS = (b"ustar\0", b"ustar  \0")
_BYTE_ORDER_MARKS = {
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
}

codecs.register_error(_MARK_DAMAGE, lambda error: (DAMAGE, error.end))


class NoTextError(InputError):
    """A file that is empty or binary."""


class TextStream:
    """A text with its own line ends, and without its byte order `mark`.

    `encoding` is the name to report, and `codec` also has the order of the bytes. While a pipe
    has given only ASCII, the choice stays open. An empty chunk or piece is a pause in a pipe.
    Unlike `read`, the `pieces` may hold DAMAGE.
    """

    def __init__(self, chunks: Iterator[bytes], name: str, encoding: str | None) -> None:
        self.name, self.mark = name, b""
        self._given = known_encoding(encoding) if encoding else None
        self.encoding = self.codec = "utf-8"
        self._unread, self._line = "", 1
        pieces = self._decode(chunks)
        self._first = next(filter(None, pieces), "")
        self.pieces: Iterator[str] = chain([self._first] * bool(self._first), pieces)

    def read(self, size: int = sys.maxsize) -> str:
        """The next `size` characters, or all that are left."""
        parts, length = [self._unread], len(self._unread)
        while length < size and (piece := next(self.pieces, None)) is not None:
            parts.append(piece)
            length += len(piece)
        text = "".join(parts)
        text, self._unread = text[:size], text[size:]
        if DAMAGE in text:
            line = self._line + text.count("\n", 0, text.index(DAMAGE))
            raise InputError(f"{self.name}: line {line} {self.describe_damage(text)}")
        self._line += text.count("\n")
        return text

    def peek(self) -> str:
        """The first piece, before anything has been read."""
        return self._first

    def describe_damage(self, text: str) -> str:
        before = text[: text.index(DAMAGE)][-20:].rpartition("\n")[2]
        return f"is not all {self.encoding} text{f' (after {before!r})' * bool(before)}: {_ADVICE}"

    def _decode(self, chunks: Iterator[bytes]) -> Iterator[str]:
        head, chunk = bytearray(), None
        for chunk in chunks:
            head += chunk
            if not chunk and self._is_plain_ascii(head):
                yield from (head.decode(), "")
                head.clear()
            elif len(head) >= SAMPLE_BYTES or (not chunk and b"\n" in head):
                break
            elif not chunk:
                yield ""
        self._choose_encoding(bytes(head))
        decoder = codecs.getincrementaldecoder(self.codec)(_MARK_DAMAGE)
        yield decoder.decode(head.removeprefix(self.mark))
        yield from map(decoder.decode, chain([b""] * (chunk == b""), chunks))
        if rest := decoder.decode(b"", final=True):
            yield rest

    def _is_plain_ascii(self, head: bytearray) -> bool:
        """Less than a line may be the start of a wide character."""
        if self._given or not (head.isascii() and b"\n" in head):
            return False
        return detect_encoding(bytes(head)) == "utf-8"

    def _choose_encoding(self, head: bytes) -> None:
        encoding = self._given or detected_encoding(head, self.name)
        self.encoding = self.codec = encoding = encoding.removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):
            self.codec = f"{encoding}-le"
        for codec, mark in _BYTE_ORDER_MARKS.items():
            if encoding in (codec, codec[:-3]) and head.startswith(mark):
                self.codec, self.mark = codec, mark


def detected_encoding(sample: bytes, name: str) -> str:
    """Warns of any but UTF-8, since that is a guess."""
    encoding = detect_encoding(sample)
    if encoding is None:
        check_unpacked(sample, name)
        raise NoTextError(f"{name}: is not text in any common encoding: {_ADVICE}")
    if encoding != "utf-8":
        message = f"{name} is not UTF-8, and is read as {encoding}: --encoding chooses another"
        warnings.warn(message, stacklevel=2)
    return encoding


def check_unpacked(head: bytes, name: str) -> None:
    """Only a file's name has it decompressed, so a pipe is still packed."""
    if head.startswith(MAGIC):
        raise NoTextError(f"{name}: is an lsazip file: first unpack it with lsazip -d")
    if name.lower().endswith((".xls", ".xlsx", ".ods")):
        raise NoTextError(f"{name}: is a workbook: save its sheet as CSV")
    if packing := packing_of(head):
        raise NoTextError(f"{name}: is {packing.name} file: first unpack it with {packing.command}")
    if head.startswith(b"PAR1\x15"):
        raise NoTextError(f"{name}: is a Parquet file: give --records parquet")
    if head.startswith(_TAR_MARKS, 257):
        raise NoTextError(f"{name}: is a tar file: unpack it with tar -xf, and give its files")
