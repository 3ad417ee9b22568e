"""Version 2 of the format. A block's frame has one of four forms, told by its lowest bits."""

from __future__ import annotations

import struct
import zlib

from lsazip.archive.frames import (
    CHECK,
    HASH_SIZE,
    MAGIC,
    MAX_WINDOW,
    ONE_PASS,
    STORED,
    WHOLE_CHECK,
    BytesLike,
    Frame,
    Header,
    Note,
    seal,
    too_new,
)
from lsazip.errors import DamagedError
from lsazip.varint import pack_varint, unpack_varint

HAS_DICTIONARY, HAS_WINDOW = 0x01, 0x02  # flags of the header

LINE = struct.Struct("<H")  # bits: 1, six of the payload's size, nine of the data's
PIECE = struct.Struct("<I")  # bits: 10, fifteen of the payload's size, fifteen of the data's
SMALL = struct.Struct("<BHHB")  # bits 000, last and codec; size - 1; payload's size; data check
FULL = struct.Struct("<III")  # bits 100, flags and size; codec and payload's size; data check
PLACE = struct.Struct("<IQ")  # the archive's id, and the offset

FORM, IS_FULL = 0x07, 0x04
IS_LAST, CONTINUES, HAS_COPIES, IS_PLACED, IS_NOTE = 0x08, 0x10, 0x20, 0x40, 0x80
TABLE_TAG = IS_FULL | IS_LAST | IS_PLACED | IS_NOTE
# What a placed frame starts with, for a search after damage.
LOOKS = rb"[DLT\\dlt|\xc4\xcc].{21}\0\0"


def unpack_header(fields: bytes) -> Header:
    flags, at, window = fields[0] if fields else 0, 1, 0
    if flags & ~(HAS_DICTIONARY | HAS_WINDOW):
        raise too_new(f"header flags {flags:#04x}")
    dictionary = fields[at : at + HASH_SIZE] if flags & HAS_DICTIONARY else b""
    if flags & HAS_DICTIONARY and len(dictionary) < HASH_SIZE:
        raise DamagedError("damaged: the header is incomplete")
    at += len(dictionary)
    if flags & HAS_WINDOW:
        window, at = unpack_varint(fields, at)
    if window > MAX_WINDOW:
        raise too_new(f"a window of {window:,} bytes")
    return Header(2, fields[at:].decode("latin-1"), dictionary, window)


def pack_header(header: Header) -> tuple[bytes, int]:
    flags = HAS_DICTIONARY * bool(header.dictionary) | HAS_WINDOW * bool(header.window)
    window = pack_varint(header.window) if header.window else b""
    fields = header.dictionary + window + header.model.encode("ascii")
    body = bytes([2, flags]) + fields if fields else bytes([2])
    return seal(MAGIC, bytes([len(body)]), body)


def head_size(tag: int) -> int:
    """Of the frame whose first byte is `tag`."""
    if tag & 3:
        return LINE.size if tag & 1 else PIECE.size
    if not tag & IS_FULL:
        return SMALL.size
    return FULL.size + (PLACE.size if tag & IS_PLACED else 0) + CHECK.size


def measure(data: BytesLike) -> int:
    head = head_size(data[0]) if data else LINE.size
    if len(data) < head:
        return head
    if data[0] & FORM == IS_FULL:
        checked = head - CHECK.size
        if (zlib.crc32(data[:checked]),) != CHECK.unpack_from(data, checked):
            raise DamagedError("damaged: a block fails its checksum")
    return head + _sizes(data)[1] + CHECK.size


def unpack(body: memoryview, check: int, before: Frame) -> Frame:
    """`body` may lack its payload."""
    tag, (size, payload_size), head = body[0], _sizes(body), head_size(body[0])
    continues = has_copies = False
    note = None
    if tag & 3:
        codec = STORED if payload_size == size else ONE_PASS
        data_check, checked_bits, continues, last = 0, 0, size > 0, size == 0
    elif not tag & IS_FULL:
        codec, data_check, checked_bits, last = tag >> 4, body[head - 1], 0xFF, bool(tag & IS_LAST)
    elif (tag & (CONTINUES | HAS_COPIES | IS_NOTE)).bit_count() > 1:
        raise too_new(f"block flags {tag:#04x}")
    elif tag & IS_NOTE and (size or not tag & IS_PLACED or body[4] not in set(Note)):
        raise too_new(f"block flags {tag:#04x}, and kind {body[4]}")
    elif tag & IS_PLACED and place_of(body) != (before.archive, before.end):
        raise DamagedError("damaged: a block is out of its place")
    elif tag & IS_NOTE:
        codec, data_check, checked_bits, last, note = (
            STORED,
            0,
            0,
            bool(tag & IS_LAST),
            Note(body[4]),
        )
    else:
        codec, data_check, checked_bits = body[4], FULL.unpack_from(body)[2], WHOLE_CHECK
        last, continues, has_copies = (bool(tag & f) for f in (IS_LAST, CONTINUES, HAS_COPIES))
    as_it_is = codec == STORED and not has_copies
    if not note and (payload_size != size if as_it_is else payload_size >= size):
        raise DamagedError("damaged: a block has impossible lengths")
    return Frame(
        before.header,
        size,
        codec,
        body[head:].tobytes(),
        data_check,
        checked_bits,
        last,
        continues,
        has_copies,
        offset=before.end,
        archive=archive_id(tag, data_check, check) if before.is_header else before.archive,
        length=head + payload_size + CHECK.size,
        check=check,
        note=note,
    )


def vouches(data: BytesLike, most: int) -> bool:
    """Whether `data` starts with a whole head of full form, for 1 to `most` bytes of data."""
    if not data or data[0] & FORM != IS_FULL or len(data) < head_size(data[0]):
        return False
    return 0 < _sizes(data)[0] <= most


def place_of(head: BytesLike) -> tuple[int, int]:
    """The id of a placed frame's archive, and the offset of its data."""
    return PLACE.unpack_from(head, FULL.size)


def end_after(check: int) -> bytes:
    return seal(LINE.pack(1), check=check)[0]


def _sizes(head: BytesLike) -> tuple[int, int]:
    """Of the data and of the payload."""
    if head[0] & 1:
        (bits,) = LINE.unpack_from(head)
        return bits >> 7, bits >> 1 & 0x3F
    if head[0] & 2:
        (bits,) = PIECE.unpack_from(head)
        return bits >> 17, bits >> 2 & 0x7FFF
    if head[0] & IS_FULL:
        first, second, _ = FULL.unpack_from(head)
        return first >> 8, second >> 8
    tag, size, payload_size, _ = SMALL.unpack_from(head)
    return size + 1, payload_size if tag >> 4 else size + 1


def archive_id(tag: int, data_check: int, check: int) -> int:
    """An archive's id, from its first block. A full head keeps it when the payload is damaged."""
    return data_check if tag & FORM == IS_FULL else check
