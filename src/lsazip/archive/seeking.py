"""Where in a file to start decoding, to get to a place in its data."""

from __future__ import annotations

import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import IO, NamedTuple

from lsazip.archive import version2
from lsazip.archive.block_table import FOOTER, unpack_table
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.frames import CHECK, MAX_PAYLOAD, Frame, Note
from lsazip.archive.parser import within_archive
from lsazip.archive.search import LONGEST_HEAD, frame_at, presumed_before
from lsazip.archive.transfer import read_at
from lsazip.errors import DamagedError, LsazipError

SPACING = 2**12  # bytes of data between marks, at least, which bounds the index of tiny archives
_offset = attrgetter("offset")


class Mark(NamedTuple):
    """A place between two frames."""

    offset: int  # in the data of the whole file
    position: int  # in the file
    before: Frame | None  # but for its check, which a table does not give
    starts_line: bool = False  # False if that is not known

    def frames(self, file: IO[bytes]) -> FrameReader:
        if before := within_archive(self.before):
            check = read_at(file, self.position - CHECK.size, CHECK.size)
            before = before._replace(check=int.from_bytes(check, "little"))
        file.seek(self.position)
        return FrameReader(file, self.position, before or self.before)


def needs_earlier_data(frame: Frame) -> bool:
    """Whether decoding must start before `frame`, for its sake or for that of those after it."""
    return frame.continues or (frame.header.window > 0 and not frame.is_header)


class Index:
    """Grows as far as it is asked. It steps over an archive by its table if that is found, and
    otherwise frame by frame. Nothing is decoded, and the file keeps its position."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._reached = Mark(0, file.tell(), None, starts_line=True)
        self._marks = [self._reached]
        self._tables: dict[int, list[Mark]] | None = None  # by the position of their archive

    def find(self, offset: int) -> tuple[int, Mark]:
        """`offset`, or the size of the data if that is less, and where to start for it."""
        if offset >= self._reached.offset:
            with _keeping_position(self._file):
                self._walk_past(offset)
        if offset >= self._reached.offset:
            return self._reached.offset, self._reached
        return offset, self._marks[bisect_right(self._marks, offset, key=_offset) - 1]

    @property
    def n_starts(self) -> int:
        """The number of places so far at which decoding can start."""
        return len({0, *map(_offset, self._marks)})

    def after(self, offset: int) -> Mark | None:
        """The first mark from `offset` on, if the index has come so far."""
        place = bisect_left(self._marks, offset, key=_offset)
        if place < len(self._marks):
            return self._marks[place]
        return self._reached if offset <= self._reached.offset else None

    def _walk_past(self, target: int) -> None:
        if self._tables is None:
            self._tables = dict(_tables_from_the_end(self._file, self._reached.position))
        mark, frames = self._reached, None
        while mark.offset <= target:
            if not within_archive(mark.before) and (table := self._tables.pop(mark.position, None)):
                *inner, end = (each._replace(offset=mark.offset + each.offset) for each in table)
                self._marks += [mark, *inner]
                mark, frames = end, None
                continue
            frames = frames or mark.frames(self._file)
            if not (frame := frames.read(skim=target - mark.offset)):
                break
            starts = frame.is_header or (frame.size and not needs_earlier_data(frame))
            if starts and mark.offset >= self._marks[-1].offset + SPACING:
                self._marks.append(mark)
            mark = Mark(mark.offset + frame.size, frames.position, frame._replace(payload=b""))
        self._reached = mark


@contextmanager
def _keeping_position(file: IO[bytes]) -> Iterator[None]:
    position = file.tell()
    try:
        yield
    finally:
        file.seek(position)


def _tables_from_the_end(file: IO[bytes], first: int) -> Iterator[tuple[int, list[Mark]]]:
    """For as long as each archive has a sound one. Damage is left for a reader to come upon."""
    end = file.seek(0, os.SEEK_END)
    with suppress(LsazipError):
        while end > first and (table := _table_before(file, end)):
            end, marks = _marks_of(table, end)
            yield end, marks


def _table_before(file: IO[bytes], end: int) -> Frame | None:
    footer = read_at(file, max(end - CHECK.size - FOOTER.size, 0), FOOTER.size)
    length = LONGEST_HEAD + int.from_bytes(footer, "little") + CHECK.size
    if length + CHECK.size > min(end, MAX_PAYLOAD):
        return None
    # From the check before it to the end, so that a remote file needs one request.
    head = read_at(file, end - length - CHECK.size, length + CHECK.size)[CHECK.size :]
    if not head or head[0] != version2.TABLE_TAG:
        return None
    frame = frame_at(file, end - length, presumed_before(file, end - length, head, None))
    return frame if frame and frame.note == Note.TABLE and frame.length == length else None


def _marks_of(table: Frame, end: int) -> tuple[int, list[Mark]]:
    """Where the archive starts, and a mark after each row. Offsets count from its start."""
    fields, rows = unpack_table(table.payload)
    header = version2.unpack_header(fields)
    position = end - table.length - sum(row.length for row in rows)
    start, offset, marks = position - len(version2.pack_header(header)[0]), 0, []
    if not rows or sum(row.size for row in rows) != table.offset:
        raise DamagedError("damaged: the table of blocks does not fit its archive")
    for row in rows[:-1] if not header.window else ():
        position, offset = position + row.length, offset + row.size
        before = Frame(header, offset=offset, archive=table.archive)
        marks.append(Mark(offset, position, before, row.ends_line))
    return start, [*marks, Mark(table.offset, end, Frame(header, last=True), rows[-1].ends_line)]
