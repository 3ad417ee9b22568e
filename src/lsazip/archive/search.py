"""Finding frames at unknown places in a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from lsazip.archive import version1, version2
from lsazip.archive.frames import CHECK, MAGIC, Frame, Header
from lsazip.archive.parser import measure_frame, parse_frame
from lsazip.archive.transfer import read_at
from lsazip.errors import DamagedError

LONGEST_HEAD = 28
STRIDE = 2**16
FARTHEST = 2**62  # a head that claims a greater offset is forged
# Checking a false head of version 1 can mean reading megabytes, and binary data is full of them.
PATIENCE, PATIENCE_PER_BYTE = 2**27, 16
_LOOKS = re.compile(b"(?=%s|%s|%s)" % (MAGIC, version1.LOOKS, version2.LOOKS), re.DOTALL)


def sound_frames(file: IO[bytes], start: int) -> Iterator[tuple[int, Frame]]:
    """The headers and the blocks of full form, from `start` on, that pass their checks."""
    for position, before in candidates(file, start):
        if frame := frame_at(file, position, before):
            yield position, frame


def candidates(
    file: IO[bytes], start: int, header: Header | None = None
) -> Iterator[tuple[int, Frame | None]]:
    """The position of all that looks like a frame, and what would have to come before it."""
    credit = PATIENCE
    while chunk := read_at(file, start, STRIDE + LONGEST_HEAD):
        credit += PATIENCE_PER_BYTE * STRIDE
        for match in _LOOKS.finditer(chunk):
            if (at := match.start()) < STRIDE:
                position, head = start + at, chunk[at : at + LONGEST_HEAD]
                before = presumed_before(file, position, head, header)
                with suppress(DamagedError):
                    if (length := measure_frame(head, before)) <= credit:
                        credit -= length
                        yield position, before
        start += STRIDE


def presumed_before(
    file: IO[bytes], position: int, head: bytes, header: Header | None
) -> Frame | None:
    """A stand-in for the frame before `head`. It has `header`, if the versions agree."""
    if head.startswith(MAGIC):
        return None
    version = 2 if head[0] & version2.FORM == version2.IS_FULL else 1
    header = header if header and header.version == version else Header(version)
    check = int.from_bytes(read_at(file, max(position - CHECK.size, 0), CHECK.size), "little")
    if version == 1 or not head[0] & version2.IS_PLACED:
        return Frame(header, is_header=True, check=check)
    archive, offset = version2.place_of(head.ljust(LONGEST_HEAD))
    return Frame(header, offset=min(offset, FARTHEST), archive=archive, check=check)


def frame_bytes(file: IO[bytes], position: int, before: Frame | None) -> tuple[memoryview, int]:
    """What the file has of the frame at `position`, and the length that its head gives."""
    head = read_at(file, position, LONGEST_HEAD)
    length = measure_frame(head, before)
    if measure_frame(head.ljust(LONGEST_HEAD, b"\0"), before) != length:
        raise DamagedError("damaged: the head of a frame is cut short")
    return memoryview(read_at(file, position, length)), length


def frame_at(file: IO[bytes], position: int, before: Frame | None) -> Frame | None:
    """The frame at `position`, if it is sound."""
    with suppress(DamagedError):
        frame = parse_frame(frame_bytes(file, position, before)[0], before)
        return None if isinstance(frame, int) else frame
    return None


def short_frame_follows(file: IO[bytes], start: int) -> bool:
    """Whether the frame of a flush soon after `start` is sound. These have no looks to go by."""
    data = memoryview(read_at(file, start, STRIDE))
    for at in range(1, len(data) - CHECK.size):
        if data[at + CHECK.size] & 3:
            before = Frame(Header(2), check=CHECK.unpack_from(data, at)[0])
            with suppress(DamagedError):
                if not isinstance(parse_frame(data[at + CHECK.size :], before), int):
                    return True
    return False
