"""The frames of a file, one after another."""

from __future__ import annotations

from collections.abc import Iterator

from lsazip.archive.frames import Frame
from lsazip.archive.parser import parse_frame, within_archive
from lsazip.archive.transfer import CHUNK, Source, is_seekable, read_ready, read_some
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
        try:
            frame = parse_frame(self.data, self.before)
        except DamagedError as error:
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

    def __init__(self, source: Source, position: int = 0, before: Frame | None = None) -> None:
        super().__init__(position, before)
        self._source = source
        self._takes_time = not is_seekable(source)
        self._caught_up = False

    @property
    def paused(self) -> bool:
        """Whether the next frame may be long in coming, as from a writer that is still at work."""
        return self._caught_up and not self.data

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.read, None)

    def read(self) -> Frame | None:
        """The next frame, or None at the end of a sound file."""
        while True:
            if self.before and self.before.last and self.data.startswith(b"\0"):
                self._drop_padding()
            if frame := self.take():
                return frame
            if not self._fill():
                self._check_end()
                return None

    def _fill(self) -> bool:
        wanted = max(self.missing, READ_AHEAD)
        if not self._takes_time:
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
            raise DamagedError("empty, so not an lsazip archive, or damaged")
