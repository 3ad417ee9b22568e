"""Finding frames at unknown places in a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import IO

from lsazip.archive import version1
from lsazip.archive.frames import CHECK, MAGIC, Frame, Header
from lsazip.archive.parser import parse_frame
from lsazip.archive.transfer import CHUNK, read_at
from lsazip.errors import DamagedError

LONGEST_HEAD = 32
_LOOKS = re.compile(b"(?=%s|%s)" % (MAGIC, version1.LOOKS), re.DOTALL)


def sound_frames(file: IO[bytes], start: int) -> Iterator[tuple[int, Frame]]:
    """The positions and frames, from `start` on, that pass their checks. A block's check goes on
    from the four bytes before it."""
    for position, head in candidates(file, start):
        before = None
        if not head.startswith(MAGIC):
            before = Frame(Header(1), check=check_before(file, position))
        if frame := frame_at(file, position, before):
            yield position, frame


def candidates(file: IO[bytes], start: int) -> Iterator[tuple[int, bytes]]:
    """The positions and first bytes of all that looks like a frame."""
    while chunk := read_at(file, start, CHUNK + LONGEST_HEAD):
        for match in _LOOKS.finditer(chunk):
            if match.start() < CHUNK:
                yield start + match.start(), chunk[match.start() : match.start() + LONGEST_HEAD]
        start += CHUNK


def frame_at(file: IO[bytes], position: int, before: Frame | None) -> Frame | None:
    """The frame at `position`, if it is sound."""
    size = LONGEST_HEAD
    try:
        while isinstance(frame := parse_frame(data := read_at(file, position, size), before), int):
            if len(data) < size:
                return None
            size = frame
    except DamagedError:
        return None
    return frame


def check_before(file: IO[bytes], position: int) -> int:
    return int.from_bytes(read_at(file, max(position - CHECK.size, 0), CHECK.size), "little")
