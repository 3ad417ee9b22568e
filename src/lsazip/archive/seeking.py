"""Where in a file to start decoding, to get to a place in its data."""

from __future__ import annotations

from bisect import bisect_right
from typing import IO, NamedTuple

from lsazip.archive.frame_reader import FrameReader, frames_from
from lsazip.archive.frames import Frame

SPACING = 2**12  # bytes of data between marks, at least, which bounds the index of tiny archives


class Mark(NamedTuple):
    """A place between two frames."""

    offset: int  # in the data of the whole file
    position: int  # in the file
    before: Frame | None

    def frames(self, file: IO[bytes]) -> FrameReader:
        return frames_from(file, self.position, self.before)


def needs_earlier_data(frame: Frame) -> bool:
    """Whether decoding must start before `frame`, for its sake or for that of those after it."""
    return frame.continues or (frame.header.window > 0 and not frame.is_header)


class Index:
    """Grows as far as it is asked, so each frame is walked over once. Nothing is decoded."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._reached = Mark(0, file.tell(), None)
        self._marks = [self._reached]

    def find(self, offset: int) -> tuple[int, Mark]:
        """`offset`, or the size of the data if that is less, and where to start for it.

        The file keeps its position.
        """
        if offset >= self._reached.offset:
            position = self._file.tell()
            try:
                self._walk_past(offset)
            finally:
                self._file.seek(position)
        if offset >= self._reached.offset:
            return self._reached.offset, self._reached
        return offset, self._marks[bisect_right(self._marks, offset, key=lambda m: m.offset) - 1]

    def _walk_past(self, target: int) -> None:
        offset, position, before = self._reached
        frames = self._reached.frames(self._file)
        while offset <= target and (frame := frames.read(skim=target - offset)):
            if not needs_earlier_data(frame) and offset >= self._marks[-1].offset + SPACING:
                self._marks.append(_light_mark(offset, position, before))
            offset, position, before = offset + frame.size, frames.position, frame
        self._reached = _light_mark(offset, position, before)


def _light_mark(offset: int, position: int, before: Frame | None) -> Mark:
    return Mark(offset, position, before._replace(payload=b"") if before else None)
