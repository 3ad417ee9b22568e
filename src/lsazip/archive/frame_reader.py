"""The frames of a file, one after another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO

from lsazip.archive import version2
from lsazip.archive.foreign import HEAD_SIZE, NotAnArchiveError, refuse_foreign
from lsazip.archive.frames import CHECK, Frame
from lsazip.archive.parser import measure_frame, parse_frame, within_archive
from lsazip.archive.transfer import (
    CHUNK,
    ByteSource,
    is_seekable,
    read_at,
    read_ready,
    read_some,
    will_give,
)
from lsazip.errors import DamagedError

READ_AHEAD = 2**16


class FrameBuffer:
    """Bytes go into `data` in pieces of any size, and frames come out."""

    def __init__(self, position: int = 0, before: Frame | None = None) -> None:
        self.data = bytearray()
        self.position = position  # of `data` in the file
        self.before = before
        self.missing = 1  # bytes that `data` lacks, after `take` gave None

    def take(self) -> Frame | None:
        return self._advance(lambda: parse_frame(self.data, self.before))

    def _advance(self, parse: Callable[[], Frame | int]) -> Frame | None:
        try:
            frame = parse()
        except DamagedError as error:
            if self.before is None:
                refuse_foreign(bytes(self.data[:HEAD_SIZE]))
            raise DamagedError(f"{error} at byte {self.position:,}") from None
        if isinstance(frame, int):
            self.missing = frame - len(self.data)
            return None
        del self.data[: frame.length]
        self.position += frame.length
        self.before, self.missing = frame, 0
        return frame


class FrameReader(FrameBuffer):
    """Reads the one or more archives of `source`, and the zeros that may pad them.

    To start in the middle, give the `position` that `source` is at, and the frame `before` it.
    """

    def __init__(self, source: ByteSource, position: int = 0, before: Frame | None = None) -> None:
        super().__init__(position, before)
        self._source = source
        self.can_seek = is_seekable(source)
        self.exhausted = False  # it wanted more than the source has
        self._caught_up = False

    def is_coming(self) -> bool:
        """False if the input pauses before the next frame is whole, as when it is being written."""
        with suppress(DamagedError):
            while not self.can_seek and len(self.data) < (
                size := measure_frame(self.data, self.before)
            ):
                self.missing = size - len(self.data)
                if not will_give(self._source, guess=bool(self.data) or not self._caught_up):
                    return False
                if not self._fill():
                    break
        return True

    def has_grown(self) -> bool:
        """Whether a file was appended to after its end was read."""
        return self.can_seek and self._fill()

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.read, None)

    def read(self, skim: int = 0) -> Frame | None:
        """The next frame, or None at the end of a sound file.

        A block of at most `skim` bytes is taken on the word of its head, if that has a check of
        its own. Its payload is then not checked, nor even read if the source can seek.
        """
        while True:
            if self.before and self.before.last and self.data.startswith(b"\0"):
                self._drop_padding()
            if frame := self._advance(partial(self._skim, skim)) if skim else self.take():
                return frame
            if not self._fill():
                self.exhausted = True
                self._check_end()
                return None

    def _skim(self, most: int) -> Frame | int:
        before, length = within_archive(self.before), measure_frame(self.data, self.before)
        if not before or before.header.version == 1 or not version2.vouches(self.data, most):
            return parse_frame(self.data, self.before)
        check = bytes(self.data[length - CHECK.size : length])
        if len(self.data) < length and is_seekable(self._source):
            here = self._source.tell()
            check = read_at(self._source, here + length - len(self.data) - CHECK.size, CHECK.size)
            if len(check) < CHECK.size:
                self._source.seek(here)
        if len(check) < CHECK.size:
            return length
        body = memoryview(self.data[: length - CHECK.size])
        return version2.unpack(body, CHECK.unpack(check)[0], before)

    def _fill(self) -> bool:
        wanted = max(self.missing, READ_AHEAD)
        if self.can_seek:
            piece = read_some(self._source, wanted)
        elif piece := read_ready(self._source, CHUNK):
            self._caught_up = len(piece) < CHUNK
        else:
            piece = read_some(self._source, self.missing)
        self.data += piece
        return bool(piece)

    def _drop_padding(self) -> None:
        rest = self.data.lstrip(b"\0")
        self.position += len(self.data) - len(rest)
        self.data = rest

    def _check_end(self) -> None:
        if self.data or within_archive(self.before):
            end = self.position + len(self.data)
            raise DamagedError(f"damaged: the archive is cut short at byte {end:,}")
        if self.before is None:
            raise NotAnArchiveError("empty, so not an lsazip archive, or damaged")


def frames_from(file: IO[bytes], position: int, before: Frame | None = None) -> FrameReader:
    file.seek(position)
    return FrameReader(file, position, before)
