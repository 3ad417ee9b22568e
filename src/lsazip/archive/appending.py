"""A file that archives are added to: by one process at a time, and after a sound end."""

from __future__ import annotations

import errno
import io
import os
import stat
import warnings
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import IO

from lsazip.archive import version2
from lsazip.archive.frame_reader import FrameReader, frames_from
from lsazip.archive.frames import CHECK, MAGIC, MAX_PAYLOAD, Frame
from lsazip.archive.parser import end_after, within_archive
from lsazip.archive.search import frame_at, short_frame_follows, sound_frames
from lsazip.archive.tears import examine
from lsazip.archive.transfer import read_at, read_chunks, write_all
from lsazip.errors import DamagedError, InputError, LsazipError, NewerVersionError
from lsazip.system import locks
from lsazip.system.access import Access
from lsazip.system.new_file import new_file

LOCK_WAIT = 30  # seconds
# How far from the end a look for the last frames starts. Only if all fail is the whole file read.
REACHES = (2**12, 2**18, 2**22, 2**25)
FEW_FRAMES = 256  # are walked over from the start, which no archive in a stored block misleads


class AppendedFile(io.FileIO):
    """Holds the lock while it is open, and can take back what was added since `keep`."""

    def __init__(self, path: str, dictionary: bytes) -> None:
        """`dictionary` is the hash of the one that the new archive needs, if any."""
        # All goes through this one descriptor, since on SMB the lock bars every other.
        can_read = not os.path.exists(path) or (os.path.isfile(path) and os.access(path, os.R_OK))  # noqa: PTH110, PTH113
        super().__init__(path, "ab+" if can_read else "ab")
        self.had_data = False
        try:
            if stat.S_ISREG(os.fstat(self.fileno()).st_mode):
                self._take_turn(Path(path), dictionary)
        except BaseException:
            self.close()
            raise
        self._kept = self._end = os.fstat(self.fileno()).st_size
        self._added = self._last_check = b""

    def add(self, frames: bytes) -> None:
        view = memoryview(frames)
        while view:
            written = self.write(view)
            self._end += written
            view = view[written:]
        self._added = frames[-CHECK.size :] or self._added

    def keep(self, whole: bool) -> None:
        """All that was added so far stays. It need not yet be a `whole` archive."""
        self._kept, self._last_check = self._end, b"" if whole else self._added

    def take_back(self) -> None:
        # A program that ignores the lock may have added more, which is not ours to remove.
        if os.fstat(self.fileno()).st_size == self._end:
            self.truncate(self._kept)
            self._end = self._kept
            if self._last_check:
                try:
                    self.add(version2.end_after(*CHECK.unpack(self._last_check)))
                except OSError:  # the next append adds the end, and finds nothing torn
                    self.truncate(self._kept)

    def _take_turn(self, path: Path, dictionary: bytes) -> None:
        if not locks.lock(self.fileno(), LOCK_WAIT):
            message = (
                f"another writer, in this process or another, has had it open for {LOCK_WAIT} s"
            )
            raise TimeoutError(errno.ETIMEDOUT, message, str(path))
        self.had_data = os.fstat(self.fileno()).st_size > 0
        # What we may not read, or what only a later release can, is left as it is.
        if self.had_data and self.readable():
            with suppress(NewerVersionError):
                if dictionary:
                    _refuse_other_dictionary(self, path, dictionary)
                if _is_cut(self) or not any(_ends_well(self, reach) for reach in REACHES):
                    self._repair(path)
                self.had_data = _has_data(self)

    def _repair(self, path: Path) -> None:
        frames = frames_from(self, 0)
        if _all_sound(frames):
            return
        start = frames.position
        if _has_sound_sequel(self, start, within_archive(frames.before)):
            _warn(
                f"{path} is damaged at byte {start:,}, before sound blocks. Nothing was moved, and"
                " what follows the damage can be read only by lsazip decompress --salvage"
            )
            return
        if start == 0 and not MAGIC.startswith(read_at(self, 0, len(MAGIC)).rstrip(b"\0")):
            raise DamagedError(f"{path} is not an lsazip archive, so nothing can be added to it")
        size, message = self.seek(0, os.SEEK_END), f"{path} was cut short, and is now sound again"
        if start < size:
            side = _set_aside(self, start, path)
            message += f". Its last {size - start:,} bytes were torn, and are moved to {side}"
            self.truncate(start)
        if before := within_archive(frames.before):
            write_all(self, end_after(before))
        _warn(message)


def _refuse_other_dictionary(file: IO[bytes], path: Path, ours: bytes) -> None:
    other, frames = b"", frames_from(file, 0)
    with suppress(DamagedError):
        while frame := frames.read(skim=MAX_PAYLOAD):
            if frame.header.dictionary == ours:
                return
            other = other or frame.header.dictionary
    if other:
        raise InputError(
            f"{path} needs the dictionary {other.hex()}, and not {ours.hex()}:"
            " append with that one, or start another file"
        )


def _is_cut(file: IO[bytes]) -> bool:
    """False proves nothing."""
    frames = frames_from(file, 0)
    try:
        list(islice(iter(lambda: bool(frames.read(skim=MAX_PAYLOAD)), False), FEW_FRAMES))
    except DamagedError:
        return frames.exhausted
    return False


def _has_sound_sequel(file: IO[bytes], start: int, before: Frame | None) -> bool:
    """Whether a sound block was written after the frame at `start`, which is not sound."""
    tear = examine(file, start, before)
    for position, frame in sound_frames(file, start):
        has_data = not frame.is_header or frame_at(file, position + frame.length, frame)
        if has_data and not tear.hides(position, frame):
            return True
    return short_frame_follows(file, tear.data.stop if tear.data else start)


def _all_sound(frames: FrameReader) -> bool:
    with suppress(DamagedError):
        for _ in frames:
            pass
        return True
    return False


def _ends_well(file: IO[bytes], reach: int) -> bool:
    """False proves nothing: what is found may be an archive inside a stored block."""
    start = file.seek(0, os.SEEK_END) - reach
    if start > 0:
        for position, frame in sound_frames(file, start):
            return _all_sound(frames_from(file, position + frame.length, frame))
    return False


def _has_data(file: IO[bytes]) -> bool:
    try:
        return any(frame.size for frame in frames_from(file, 0))
    except LsazipError:
        return file.seek(0, os.SEEK_END) > 0


def _set_aside(file: IO[bytes], start: int, path: Path) -> Path:
    """Copy the end of the file to a new one, which is on the disk before the original is cut."""
    names = (path.with_name(f"{path.name}.torn{f'.{n}' if n else ''}") for n in count())
    side = next(name for name in names if not os.path.lexists(name))
    with new_file(side, Access.of(file.fileno()), overwrite=False, durable=True) as copy:
        file.seek(start)
        for chunk in read_chunks(file):
            write_all(copy, chunk)
    return side


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)
