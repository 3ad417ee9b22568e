"""A file's lines, dealt out in stretches of about equal size, so that each worker reads its own."""

from __future__ import annotations

import codecs
import operator
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import IO, NamedTuple

from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.reading import decode_frames
from lsazip.archive.remote import expect
from lsazip.archive.seeking import Index
from lsazip.archive.transfer import ByteSource, is_seekable
from lsazip.archive.wide_text import HEAD_SIZE, wide_encoding
from lsazip.errors import InputError

_MARKED = ("utf-16", "utf-32")  # encodings whose text starts with a byte order mark


class Shard(NamedTuple):
    number: int  # from 0
    n_shards: int
    encoding: str | None = None  # in which it will be decoded, if the reader has said


class _Border(NamedTuple):
    """A shard has the lines that start from one border up to the next."""

    offset: int
    starts_line: bool  # False if that is not known


def as_shard(shard: tuple[int, int] | Shard) -> Shard:
    if isinstance(shard, Shard):
        return shard
    number, count = map(operator.index, shard)
    if not 0 <= number < count:
        raise ValueError(f"shard must be (i, n) with i from 0 to n - 1, not {shard!r}")
    return Shard(number, count)


def read_shard(
    source: ByteSource, shard: Shard, new_decoder: Callable[[], BlockDecoder]
) -> Generator[bytes, None, None]:
    """The shard's lines, a block at a time. Closing the generator stops its threads."""
    if not is_seekable(source):
        raise InputError("a shard is read from a file that can seek, and not from a pipe")
    index = Index(source)
    size = index.find(sys.maxsize)[0]
    line_feed, byte_order_mark = _spelling(source, index, shard, new_decoder)
    start, stop = (
        _border(index, size, number, shard.n_shards, line_feed)
        for number in (shard.number, shard.number + 1)
    )
    if start.offset >= stop.offset:
        return
    if start.offset and byte_order_mark:
        yield byte_order_mark
    # The character before a border tells whether a line starts there.
    width = len(line_feed)
    first = start.offset - width * (not start.starts_line)
    mark, beyond = index.find(first)[1], index.after(stop.offset)
    expect(source, mark.position, beyond and beyond.position, at_once=False)
    at, last = first - mark.offset, stop.offset - width - mark.offset
    end = last + width if stop.starts_line and stop.offset < size else sys.maxsize
    begun = start.starts_line
    blocks = decode_frames(mark.frames(source), new_decoder(), at, end, pause_at=last)
    with closing(blocks):
        for data in _in_whole_units(blocks, width):
            low = 0 if begun else _line_end(data, line_feed, 0)
            high = _line_end(data, line_feed, max(last - at, 0)) if stop.offset < size else 0
            begun = begun or low > 0
            if begun and (part := data[low : high or None]):
                yield part
            if high:
                return
            at += len(data)


def _spelling(
    source: IO[bytes], index: Index, shard: Shard, new_decoder: Callable[[], BlockDecoder]
) -> tuple[bytes, bytes]:
    """The text's line feed, and the byte order mark that a later shard needs to be decoded."""
    named = shard.encoding and codecs.lookup(shard.encoding).name
    if named and named not in _MARKED:
        return "\n".encode(named).removeprefix(codecs.BOM_UTF8), b""
    # The table spares most files the decoding of their first block: wide text ends no line there.
    if shard.n_shards == 1 or (not named and (mark := index.after(1)) and mark.starts_line):
        return b"\n", b""
    head = b"".join(decode_frames(index.find(0)[1].frames(source), new_decoder(), 0, HEAD_SIZE))
    found = wide_encoding(head) or "utf-8"
    return "\n".encode(found), "\ufeff".encode(found) if named else b""


def _border(index: Index, size: int, number: int, count: int, line_feed: bytes) -> _Border:
    """Between two blocks if that is near enough, so that neither is decoded twice."""
    offset, starts_line = size * number // count, False
    if offset == size:
        return _Border(size, True)
    near = [mark for mark in (index.find(offset)[1], index.after(offset)) if mark]
    mark = min(near, key=lambda mark: abs(mark.offset - offset))
    if 2 * count * (abs(mark.offset - offset) + 1) < size:
        offset, starts_line = mark.offset, mark.starts_line and line_feed == b"\n"
    offset -= offset % len(line_feed)
    return _Border(offset, starts_line or offset == 0)


def _in_whole_units(blocks: Iterable[bytes], width: int) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        data = rest + block
        whole = len(data) - len(data) % width
        yield data[:whole]
        rest = data[whole:]
    yield rest


def _line_end(data: bytes, line_feed: bytes, start: int) -> int:
    """The place after the first line feed from `start` on, or 0 if there is none."""
    at = data.find(line_feed, start)
    while at > 0 and at % len(line_feed):  # the halves of two other characters
        at = data.find(line_feed, at + 1)
    return at + len(line_feed) if at >= 0 else 0
