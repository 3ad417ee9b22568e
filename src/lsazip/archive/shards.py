"""A file's lines, dealt out in stretches of about equal size, so that each worker reads its own."""

from __future__ import annotations

import operator
import sys
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.reading import decode_frames
from lsazip.archive.remote import expect
from lsazip.archive.seeking import Index
from lsazip.archive.transfer import ByteSource, is_seekable
from lsazip.errors import InputError

Shard = tuple[int, int]  # its number, from 0, and the number of shards


class _Border(NamedTuple):
    """A shard has the lines that start from one border up to the next."""

    offset: int
    starts_line: bool  # False if that is not known


def check_shard(shard: Shard) -> Shard:
    number, count = map(operator.index, shard)
    if not 0 <= number < count:
        raise ValueError(f"shard must be (i, n) with i from 0 to n - 1, not {shard!r}")
    return number, count


def can_shard(encoding: str) -> bool:
    """Shards end at the byte of a line feed, which in UTF-16 is only half of a character."""
    return b"\n".decode(encoding, "ignore") == "\n"


def read_shard(
    source: ByteSource, shard: Shard, decoder: BlockDecoder
) -> Generator[bytes, None, None]:
    """The shard's lines, a block at a time. Closing the generator stops its threads."""
    if not is_seekable(source):
        raise InputError("a shard is read from a file that can seek, and not from a pipe")
    index = Index(source)
    size = index.find(sys.maxsize)[0]
    start, stop = (_border(index, size, number, shard[1]) for number in (shard[0], shard[0] + 1))
    if start.offset >= stop.offset:
        return
    # The byte before a border tells whether a line starts there.
    first = start.offset - (not start.starts_line)
    mark, beyond = index.find(first)[1], index.after(stop.offset)
    expect(source, mark.position, beyond and beyond.position, at_once=False)
    at, last = first - mark.offset, stop.offset - 1 - mark.offset
    end = last + 1 if stop.starts_line and stop.offset < size else sys.maxsize
    begun = start.starts_line
    with closing(decode_frames(mark.frames(source), decoder, at, end, pause_at=last)) as blocks:
        for data in blocks:
            low = 0 if begun else data.find(b"\n") + 1
            high = data.find(b"\n", max(last - at, 0)) + 1
            begun = begun or low > 0
            if begun and (part := data[low : high or None]):
                yield part
            if high and stop.offset < size:
                return
            at += len(data)


def _border(index: Index, size: int, number: int, count: int) -> _Border:
    """Between two blocks if that is near enough, so that neither is decoded twice."""
    offset = size * number // count
    if offset in (0, size):
        return _Border(offset, True)
    near = [mark for mark in (index.find(offset)[1], index.after(offset)) if mark]
    mark = min(near, key=lambda mark: abs(mark.offset - offset))
    if 2 * count * (abs(mark.offset - offset) + 1) < size:
        return _Border(mark.offset, mark.starts_line)
    return _Border(offset, False)
