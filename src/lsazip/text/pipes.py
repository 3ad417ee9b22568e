"""Reads a pipe as its text arrives, for a command that must answer before the pipe ends."""

from __future__ import annotations

import codecs
import io
import os
import select
import stat
import sys
import time
from collections.abc import Callable, Iterator
from itertools import chain
from typing import IO, cast

from lsazip.text.compressed import OPENERS
from lsazip.text.encodings import detect_encoding, known_encoding
from lsazip.text.reading import (
    SAMPLE_BYTES,
    Source,
    decoding,
    detected_encoding,
    open_source,
    source_name,
)

# A writer has paused once it falls behind this pace. So one line is answered at once, and the
# gaps between the writes of `zcat` do not cut its text into small batches.
_SECONDS_PER_BYTE = 1e-6
_LONGEST_GAP = 0.02
_GUESSING_GAP = 1.0  # guessing an encoding takes more text, which is worth a longer wait


def is_pipe(source: Source) -> bool:
    """Or a terminal or a socket. Windows cannot tell if one has more to read."""
    if sys.platform == "win32" or not isinstance(source, str | os.PathLike):
        return False
    if source_name(source).lower().endswith(tuple(OPENERS)):
        return False
    try:
        status = os.stat(sys.stdin.fileno() if source == "-" else source)  # noqa: PTH116
    except OSError:
        return False
    return not stat.S_ISREG(status.st_mode)


class Pipe:
    """`encoding` is that of the text so far: while all is ASCII, the choice stays open."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self._source, self._name = source, source_name(source)
        self._given = known_encoding(encoding) if encoding else None
        self.encoding = "utf-8"

    def blocks(self, size: int, check_length: Callable[[int], None]) -> Iterator[str]:
        """Whole lines, of about `size` bytes, and "" when the writer pauses."""
        held: list[str] = []
        length = 0
        for piece in self._pieces(size):
            if not piece:
                yield ""
                continue
            # A CR at the very end may be half of a CRLF.
            end = piece.rfind("\n") + 1
            if end := piece.rfind("\r", end, -1) + 1 or end:
                yield "".join([*held, piece[:end]])
                held, length = [], 0
            held.append(piece[end:])
            check_length(length := length + len(piece) - end)
        if length:
            yield "".join(held)

    def _pieces(self, size: int) -> Iterator[str]:
        with open_source(self._source) as stream:
            chunks, head = _chunks(cast(io.BufferedReader, stream), size), b""
            for chunk in () if self._given else chunks:
                head += chunk
                if len(head) >= SAMPLE_BYTES:
                    break
                if chunk:
                    continue
                is_utf8 = detect_encoding(head, is_whole=True) == "utf-8"
                if is_utf8 and head.isascii():
                    yield from (head.decode(), "")
                    head = b""
                elif is_utf8 or (_ends_line(head) and not _has_more(stream, _GUESSING_GAP)):
                    chunks = chain([b""], chunks)
                    break
            codec = self._given or detected_encoding(head, self._name)
            self.encoding = codec.removesuffix("-sig")
            with decoding(codec, self._name) as reading_codec:
                decode = codecs.getincrementaldecoder(reading_codec)().decode
                yield from map(decode, chain([head], chunks))
                yield decode(b"", True)


def _chunks(stream: io.BufferedReader, size: int) -> Iterator[bytes]:
    """Of about `size` bytes, or all that came before a pause, and then b""."""
    gathered, patience = bytearray(), 0.0
    while part := stream.read1(SAMPLE_BYTES):  # which keeps nothing back that select would miss
        gathered += part
        patience = min(patience + len(part) * _SECONDS_PER_BYTE, _LONGEST_GAP)
        start = time.monotonic()
        has_paused = not _has_more(stream, patience)
        patience = max(patience - (time.monotonic() - start), 0)
        if has_paused or len(gathered) >= size:
            yield bytes(gathered)
            gathered.clear()
        if has_paused:
            yield b""
    if gathered:
        yield bytes(gathered)


def _ends_line(data: bytes) -> bool:
    """So that no character is cut in two."""
    return data.rstrip(b"\0").endswith(b"\n")


def _has_more(stream: IO[bytes], seconds: float) -> bool:
    return bool(select.select([stream], [], [], seconds)[0])
