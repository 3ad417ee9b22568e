"""Writes a file's data to grep, so that no hit is lost to the timing of a pipe.

From the read in which grep meets a zero byte, it calls the file binary and prints no more lines.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import IO

from lsazip.archive.transfer import write_all
from lsazip.system.pipes import wait_until_read, widen

FIRST_READ = 96 << 10  # bytes that GNU grep takes from a file at once


def feed(pipe: IO[bytes], pieces: Iterator[bytes], *, is_live: bool) -> None:
    """A zero byte near the start makes all of the data binary. A later one waits until grep has
    read the lines before it. The start of live data cannot be held back."""
    widen(pipe)
    offset = 0
    pieces = pieces if is_live else _start_joined(pieces)
    for piece in pieces:
        if (zero := piece.find(b"\0")) >= 0:
            if offset + zero >= FIRST_READ:
                write_all(pipe, piece[:zero])
                wait_until_read(pipe)
                piece = piece[zero:]
            for rest in chain([piece], pieces):
                write_all(pipe, rest)
        else:
            write_all(pipe, piece)
            offset += len(piece)


def _start_joined(pieces: Iterator[bytes]) -> Iterator[bytes]:
    start, size = [], 0
    try:
        while size < FIRST_READ and (piece := next(pieces, None)) is not None:
            start.append(piece)
            size += len(piece)
    except Exception:
        yield b"".join(start)  # the hits before the damage
        raise
    yield b"".join(start)
    yield from pieces
