"""The frames of a damaged file, and the gaps between them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from lsazip.archive import version2
from lsazip.archive.blocks import codec_of
from lsazip.archive.frame_reader import frames_from
from lsazip.archive.frames import CHECK, MAX_PAYLOAD, Frame
from lsazip.archive.mending import mend_check, mend_header
from lsazip.archive.parser import unpack_frame, within_archive
from lsazip.archive.search import LONGEST_HEAD, candidates, frame_at, frame_bytes, presumed_before
from lsazip.archive.tears import Tear, examine
from lsazip.archive.transfer import read_at
from lsazip.errors import DamagedError, LsazipError

LEAST_JOINT = 21  # bytes of the shortest first block with data, and of a header after it


class Found(NamedTuple):
    position: int
    frame: Frame
    doubtful: bool = False  # only its data check can still vouch for it
    size_is_sure: bool = True
    tear: Tear = Tear()


class Gap(NamedTuple):
    position: int  # of the damage
    size: int | None  # of the data that no frame accounts for, if that is known
    may_be_more: bool = False  # if the damage hides the end of an archive


def survey(file: IO[bytes]) -> Iterator[Found | Gap]:
    position, before = file.tell(), None
    size = file.seek(0, os.SEEK_END)
    inside = None  # a doubtful frame, whose length may be wrong and may hide others
    while True:
        frames = frames_from(file, position, before)
        with suppress(DamagedError):
            for frame in frames:
                yield Found(frames.position - frame.length, frame)
                inside = None
            if inside is None or position <= size:
                return
        position, before = frames.position, frames.before
        tear = inside.tear if inside else examine(file, position, before)
        if before and not before.last and (mended := mend_check(file, position, before, tear)):
            yield Found(position, mended)
            yield Gap(position + mended.length - CHECK.size, 0)
            position, before, inside = tear.sequel or position + mended.length, mended, None
            continue
        found = _in_place(file, position, before) if tear.sequel is None else None
        start = inside.position + 1 if inside else position + (tear.sequel != position)
        found = found or _search(file, start, before, tear)
        if found or position < size or within_archive(before):
            yield _gap(file, position, before, found) if found else Gap(min(position, size), None)
        if not found:
            return
        yield found
        position, before = found.position + found.frame.length, found.frame
        inside = found if found.doubtful else None


def _in_place(file: IO[bytes], position: int, before: Frame | None) -> Found | None:
    """What can be made of the very frame that failed."""
    block = within_archive(before)
    if not block and (header := mend_header(file, position)):
        return Found(position, header)
    head = read_at(file, position, LONGEST_HEAD)
    if block and block.header.version == 1:
        return _doubtful(file, position, block)
    if head and head[0] & version2.FORM == version2.IS_FULL:
        presumed = presumed_before(file, position, head, before.header if before else None)
        found = _doubtful(file, position, presumed)
        return found if found and not _is_behind(found.frame, before) else None
    return None


def _search(file: IO[bytes], start: int, before: Frame | None, tear: Tear) -> Found | None:
    for position, presumed in candidates(file, start, before.header if before else None):
        frame = frame_at(file, position, presumed)
        found = Found(position, frame) if frame else None
        if presumed and presumed.header.version == 2:
            found = found or _doubtful(file, position, presumed)
        if found and position == tear.sequel:
            return found
        if found and not _is_behind(found.frame, before) and not tear.hides(position, found.frame):
            return _rejoin(file, found, before) or found
    return None


def _rejoin(file: IO[bytes], found: Found, before: Frame | None) -> Found | None:
    """The next block of the archive of `before`, if `found` is only data inside a stored one."""
    if not before or before.last or not before.archive or found.frame.archive == before.archive:
        return None
    at = read_at(file, found.position, MAX_PAYLOAD).find(CHECK.pack(before.archive))
    if at < version2.FULL.size:
        return None
    later = _in_place(file, found.position + at - version2.FULL.size, before)
    return later if later and later.frame.archive == before.archive else None


def _doubtful(file: IO[bytes], position: int, before: Frame | None) -> Found | None:
    """The block at `position`, if its head makes sense. The end of the file may cut its payload."""
    try:
        data, length = frame_bytes(file, position, before)
        body, check = data[: length - CHECK.size], data[length - CHECK.size :]
        frame = unpack_frame(body, int.from_bytes(check, "little"), before)
        codec = codec_of(frame)
    except LsazipError:
        return None
    if (tear := examine(file, position, before)).sequel is not None:
        return None
    sure = frame.header.version > 1 or frame.last
    if not sure and (after := frame_at(file, position + length, frame)):
        # Nothing guards the size, but all blocks except the last were written full.
        sure = frame.size in (after.size, before and before.size, codec and codec.largest_block)
    return Found(position, frame._replace(length=length), True, sure, tear)


def _is_behind(frame: Frame, before: Frame | None) -> bool:
    """Whether the place of `frame` has been passed, as that of a block which is repeated."""
    if not before or before.last or frame.is_header or frame.header.version == 1:
        return False
    return frame.archive == before.archive and frame.offset < before.end


def _gap(file: IO[bytes], position: int, before: Frame | None, found: Found) -> Gap:
    frame, skipped = found.frame, found.position - position
    if frame.is_header or frame.header.version == 1:
        unended = frame.is_header and within_archive(before)
        return Gap(position, None if skipped or unended else 0)
    if not before or before.last or before.is_header:
        alone = skipped < LEAST_JOINT or _opens(file, position, before, frame.archive)
        return Gap(position, frame.offset, may_be_more=not alone)
    return Gap(position, frame.offset - before.end if frame.archive == before.archive else None)


def _opens(file: IO[bytes], position: int, before: Frame | None, archive: int) -> bool:
    """Whether the damaged block at `position` is the first of `archive`, whose id is its check."""
    with suppress(DamagedError):
        return frame_bytes(file, position, before)[0][-CHECK.size :] == CHECK.pack(archive)
    return False
