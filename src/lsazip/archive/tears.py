"""What lies where a frame that fails its check should be.

The frame may have been cut, and another archive added after the cut, as by the shell's >>. But a
stored block holds its data as it is, and an archive in that is not one of the file's own.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from lsazip.archive.frame_reader import frames_from
from lsazip.archive.frames import CHECK, MAGIC, STORED, Frame
from lsazip.archive.parser import unpack_frame, within_archive
from lsazip.archive.search import LONGEST_HEAD, frame_at, frame_bytes
from lsazip.archive.transfer import read_at
from lsazip.errors import DamagedError, LsazipError


class Tear(NamedTuple):
    sequel: int | None = None  # the position of an archive that was added after the cut
    data: range = range(0)  # the positions at which a frame would be only some block's data
    archive: int = 0  # the id of the torn frame's archive, whose blocks count wherever they lie

    def hides(self, position: int, frame: Frame) -> bool:
        return position in self.data and not (frame.archive and frame.archive == self.archive)


def examine(file: IO[bytes], position: int, before: Frame | None) -> Tear:
    """The tear of the frame at `position`."""
    data, length, block = read_at(file, position, LONGEST_HEAD), LONGEST_HEAD, None
    with suppress(LsazipError):
        view, length = frame_bytes(file, position, before)
        data = view.tobytes()
        if within_archive(before):
            block = unpack_frame(memoryview(data.ljust(length)[: -CHECK.size]), 0, before)
    end = position + length - CHECK.size
    payload = range(end - len(block.payload) if block else end, end)
    stored = bool(block and block.codec == STORED and not block.note)
    whole = stored and len(data) >= end - position and _is_intact(block)
    sequel, first, passed = None, end, position
    for start in _headers(file, position, data):
        if start >= passed:
            if start not in payload or not (passed := _fault(file, start, end, stored, whole)):
                sequel = start
                break
            first = min(first, start)
    # If bytes were dropped, later blocks lie in the payload. Only some name their archive.
    named = before and before.header.version > 1 and not before.is_header
    if stored and (named or sequel or len(data) < length):
        first = payload.start
    return Tear(sequel, range(first, min(sequel or end, end)), block.archive if block else 0)


def _is_intact(block: Frame | None) -> bool:
    if not block or not block.checked_bits:
        return False
    return zlib.crc32(block.payload) & block.checked_bits == block.data_check


def _headers(file: IO[bytes], position: int, data: bytes) -> Iterator[int]:
    """The positions of the sound headers that start in `data`, which lies at `position`."""
    data += read_at(file, position + len(data), len(MAGIC) - 1)
    at = -1
    while (at := data.find(MAGIC, at + 1)) >= 0:
        with suppress(LsazipError):
            if frame_at(file, position + at, None):
                yield position + at


def _fault(file: IO[bytes], start: int, end: int, stored: bool, whole: bool) -> int:
    """Where the archive at `start` shows itself to be data of a payload that reaches to `end`.

    0 if it looks like a writer's own: it outlasts the payload, or stops between two frames, at
    the end of the file or before another archive. One that is itself cut could be either, and is
    taken for data if the payload is stored.
    """
    frames, reached = frames_from(file, start), start
    with suppress(DamagedError):
        for _ in frames:
            if (reached := frames.position) > end:
                return 0
            if reached == end and whole:
                return end
    ended = not within_archive(frames.before)
    following = read_at(file, reached, len(MAGIC))
    if not following or (not ended and following == MAGIC):
        return 0
    return reached if stored or (ended and not MAGIC.startswith(following[:1])) else 0
