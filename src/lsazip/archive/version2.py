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
IS_LAST, CONTINUES, HAS_COPIES, IS_PLACED, RESERVED = 0x08, 0x10, 0x20, 0x40, 0x80
# What a placed frame starts with, for a search after damage.
LOOKS = rb"[DLT\\dlt|].{21}\0\0"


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
    if tag & 3:
        codec = STORED if payload_size == size else ONE_PASS
        data_check, checked_bits, continues, last = 0, 0, size > 0, size == 0
    elif not tag & IS_FULL:
        codec, data_check, checked_bits, last = tag >> 4, body[head - 1], 0xFF, bool(tag & IS_LAST)
    elif tag & RESERVED or (tag & CONTINUES and tag & HAS_COPIES):
        raise too_new(f"block flags {tag:#04x}")
    elif tag & IS_PLACED and place_of(body) != (before.archive, before.end):
        raise DamagedError("damaged: a block is out of its place")
    else:
        codec, data_check, checked_bits = body[4], FULL.unpack_from(body)[2], WHOLE_CHECK
        last, continues, has_copies = (bool(tag & f) for f in (IS_LAST, CONTINUES, HAS_COPIES))
    if payload_size != size if codec == STORED and not has_copies else payload_size >= size:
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
        archive=_id_from(tag, data_check, check) if before.is_header else before.archive,
        length=head + payload_size + CHECK.size,
        check=check,
    )


def vouches(data: BytesLike, most: int) -> bool:
    """Whether `data` starts with a whole head of full form, for at most `most` bytes."""
    if not data or data[0] & FORM != IS_FULL or len(data) < head_size(data[0]):
        return False
    return _sizes(data)[0] <= most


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


def _id_from(tag: int, data_check: int, check: int) -> int:
    """An archive's id, from its first block. A full head keeps it when the payload is damaged."""
    return data_check if tag & FORM == IS_FULL else check


class Packer:
    """Turns the blocks of one archive, in order, into its bytes, each in its shortest form."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._waiting, self.check = pack_header(header)
        self._archive = self._offset = 0
        self._run_check: int | None = None  # the data check that short frames have left out

    def pack(self, block: Frame) -> bytes:
        if self._run_check is not None and not block.continues:
            ends = block.last and not block.size
            closing = Frame(self._header, data_check=self._run_check, continues=True, last=ends)
            return self.pack(closing) + (b"" if ends else self.pack(block))
        head = self._short_head(block)
        self._run_check = block.data_check if head and block.continues else None
        frame, self.check = seal(head or self._full_head(block), block.payload, check=self.check)
        if self._waiting:
            self._archive = _id_from(frame[0], block.data_check, self.check)
            frame, self._waiting = self._waiting + frame, b""
        self._offset += block.size
        return frame

    def _short_head(self, block: Frame) -> bytes | None:
        size, payload_size = block.size, len(block.payload)
        if block.continues:
            if block.last or not 0 < size < 2**15:
                return None
            if size < 2**9 and payload_size < 2**6:
                return LINE.pack(size << 7 | payload_size << 1 | 1)
            return PIECE.pack(size << 17 | payload_size << 2 | 2)
        if block.last and not size:
            return LINE.pack(1)
        if self._waiting and size <= 2**16 and block.codec < 16 and not block.has_copies:
            tag = block.codec << 4 | IS_LAST * block.last
            stated = 0 if block.codec == STORED else payload_size
            return SMALL.pack(tag, size - 1, stated, block.data_check & 0xFF)
        return None

    def _full_head(self, block: Frame) -> bytes:
        tag = IS_FULL | IS_LAST * block.last | IS_PLACED * (not self._waiting)
        tag |= CONTINUES * block.continues | HAS_COPIES * block.has_copies
        sizes = block.size << 8 | tag, len(block.payload) << 8 | block.codec
        place = b"" if self._waiting else PLACE.pack(self._archive, self._offset)
        return seal(FULL.pack(*sizes, block.data_check), place)[0]
