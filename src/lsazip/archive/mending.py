"""Frames that fail their checks, and yet can be shown to be what was written."""

from __future__ import annotations

from contextlib import suppress
from typing import IO

from lsazip.archive.frames import CHECK, MAGIC, PREFIX_SIZE, Frame, seal
from lsazip.archive.parser import check_of, parse_frame, unpack_frame
from lsazip.archive.search import frame_at, frame_bytes
from lsazip.archive.tears import Tear
from lsazip.archive.transfer import read_at
from lsazip.errors import DamagedError

LONGEST_HEADER = PREFIX_SIZE + 255 + CHECK.size
USUAL_BODIES = [b"\2", b"\1\0mix", b"\1\0mix:effort=fast"]


def mend_header(file: IO[bytes], position: int) -> Frame | None:
    """A header with one bit flipped, or a usual one that the check of the next frame bears out."""
    data = bytearray(read_at(file, position, LONGEST_HEADER))
    for bit in range(8 * len(data)):
        data[bit // 8] ^= 1 << bit % 8
        if header := _header(data):
            return header
        data[bit // 8] ^= 1 << bit % 8
    for body in USUAL_BODIES:
        header = _header(seal(MAGIC, bytes([len(body)]), body)[0])
        if header and frame_at(file, position + header.length, header):
            return header
    return None


def mend_check(file: IO[bytes], position: int, before: Frame, tear: Tear) -> Frame | None:
    """A block whose check has one wrong byte, or is cut."""
    with suppress(DamagedError):
        data, length = frame_bytes(file, position, before)
        data = data if tear.sequel is None else data[: max(tear.sequel - position, 0)]
        body, given = data[: length - CHECK.size], data[length - CHECK.size :]
        if len(body) < length - CHECK.size:
            return None
        check = check_of(body, before)
        right = sum(a == b for a, b in zip(given, CHECK.pack(check), strict=False))
        if right >= min(len(given), CHECK.size - 1):
            frame = unpack_frame(body, check, before)
            return frame if right or frame.checked_bits else None
    return None


def _header(data: bytes | bytearray) -> Frame | None:
    with suppress(DamagedError):
        frame = parse_frame(data, None)
        return None if isinstance(frame, int) else frame
    return None
