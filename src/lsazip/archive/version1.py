"""Version 1 of the format, which release 0.1.0 wrote."""

from __future__ import annotations

import struct

from lsazip.archive.frames import (
    CHECK,
    MAX_PAYLOAD,
    NAMED,
    STORED,
    WHOLE_CHECK,
    BytesLike,
    Frame,
    Header,
    seal,
    too_new,
)
from lsazip.errors import DamagedError

HEAD = struct.Struct("<BIII")  # flags, size of the data, size of the payload, data check
IS_LAST, IS_STORED = 0x01, 0x02
# What a block that has data starts with, for a search after damage.
LOOKS = rb"[\0-\3](?!\0\0\0)...\0(?!\0\0\0)...\0"


def unpack_header(fields: bytes) -> Header:
    if len(fields) < 2:
        raise DamagedError("damaged: the header is incomplete")
    if fields[0]:
        raise too_new(f"header flags {fields[0]:#04x}")
    return Header(1, fields[1:].decode("latin-1"))


def measure(data: BytesLike) -> int:
    if len(data) < HEAD.size:
        return HEAD.size
    payload_size: int = HEAD.unpack_from(data)[2]
    if payload_size > MAX_PAYLOAD:
        raise DamagedError("damaged: a block has impossible lengths")
    return HEAD.size + payload_size + CHECK.size


def unpack(body: memoryview, check: int, before: Frame) -> Frame:
    flags, size, payload_size, data_check = HEAD.unpack_from(body)
    if flags & ~(IS_LAST | IS_STORED):
        raise too_new(f"block flags {flags:#04x}")
    if payload_size != size if flags & IS_STORED else payload_size >= size:
        raise DamagedError("damaged: a block has impossible lengths")
    return Frame(
        before.header,
        size,
        STORED if flags & IS_STORED else NAMED,
        body[HEAD.size :].tobytes(),
        data_check,
        WHOLE_CHECK,
        bool(flags & IS_LAST),
        offset=before.end,
        length=len(body) + CHECK.size,
        check=check,
    )


def end_after(check: int) -> bytes:
    return seal(HEAD.pack(IS_LAST | IS_STORED, 0, 0, 0), check=check)[0]
