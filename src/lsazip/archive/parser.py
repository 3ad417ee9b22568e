"""Bytes to frames, as pure functions. Each takes the frame `before`, or None at a file's start."""

from __future__ import annotations

from lsazip._core.runtime.checksum import crc32
from lsazip.archive import version1, version2
from lsazip.archive.frames import CHECK, MAGIC, PREFIX_SIZE, BytesLike, Frame, too_new
from lsazip.errors import DamagedError

VERSIONS = {1: version1, 2: version2}


def parse_frame(data: BytesLike, before: Frame | None) -> Frame | int:
    """The frame that `data` starts with, or else a length that `data` must have at least.

    The check comes first, so that a flipped bit is never taken for a new feature.
    """
    length = measure_frame(data, before)
    if len(data) < length:
        return length
    with memoryview(data) as view, view[: length - CHECK.size] as body:
        check = check_of(body, before)
        if (check,) != CHECK.unpack_from(view, len(body)):
            kind = "block" if within_archive(before) else "header"
            raise DamagedError(f"damaged: a {kind} fails its checksum")
        return unpack_frame(body, check, before)


def within_archive(before: Frame | None) -> Frame | None:
    """`before`, unless a header comes next."""
    return None if before is None or before.last else before


def measure_frame(data: BytesLike, before: Frame | None) -> int:
    """The length of the frame that `data` starts with. It is a lower bound, and above that of
    `data`, if `data` is too short to tell."""
    if before and not before.last:
        length: int = VERSIONS[before.header.version].measure(data)
        return length
    if not MAGIC.startswith(data[: len(MAGIC)]):
        if before:
            raise DamagedError("damaged: trailing garbage")
        raise DamagedError("not an lsazip archive, or damaged")
    return PREFIX_SIZE + (data[len(MAGIC)] + CHECK.size if len(data) >= PREFIX_SIZE else 0)


def check_of(body: BytesLike, before: Frame | None) -> int:
    """The check that belongs after `body`."""
    return crc32(body, before.check if before and not before.last else 0)


def unpack_frame(body: memoryview, check: int, before: Frame | None) -> Frame:
    """The frame that consists of `body` and `check`, which is taken on trust."""
    if before and not before.last:
        frame: Frame = VERSIONS[before.header.version].unpack(body, check, before)
        return frame
    version = body[PREFIX_SIZE] if len(body) > PREFIX_SIZE else 0
    if not version:
        raise DamagedError("damaged: the header is incomplete")
    if version not in VERSIONS:
        raise too_new(f"format version {version}")
    header = VERSIONS[version].unpack_header(body[PREFIX_SIZE + 1 :].tobytes())
    return Frame(header, is_header=True, length=len(body) + CHECK.size, check=check)


def end_after(before: Frame) -> bytes:
    """The frame that ends the archive of `before`, and adds no data."""
    frame: bytes = VERSIONS[before.header.version].end_after(before.check)
    return frame
