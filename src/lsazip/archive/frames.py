"""The one type that all versions of the format parse into. See docs/internals/format.md."""

from __future__ import annotations

import struct
from enum import IntEnum
from typing import NamedTuple

from lsazip._core.runtime.checksum import crc32
from lsazip.errors import NewerVersionError

MAGIC = b"\x89LSZ"
PREFIX_SIZE = len(MAGIC) + 1  # the last byte gives the length of the header's body
CHECK = struct.Struct("<I")
MAX_PAYLOAD = 2**24  # bounds what is buffered on the word of a length that is not yet checked
MAX_WINDOW = 2**32
HASH_SIZE = 6  # bytes that name a dictionary

STORED = 0  # the codec of a payload that is the data itself
NAMED = 1  # the codec that the header names, or else that of the table
ONE_PASS = 5  # the codec of blocks that continue the one before
WHOLE_CHECK = 0xFFFFFFFF

BytesLike = bytes | bytearray | memoryview


class Note(IntEnum):
    """What a frame holds that is about blocks, and has no data of its own."""

    TABLE = 1  # of the archive's blocks
    WORDS = 2  # the filter of the block before it


class Header(NamedTuple):
    version: int
    model: str = ""  # a codec's name
    dictionary: bytes = b""  # the start of its hash
    window: int = 0  # how far back a block may copy from


class Frame(NamedTuple):
    """A block, or a header, which counts as a block without data.

    It is also all that a parser must know to read the next frame.
    """

    header: Header
    size: int = 0  # of the data
    codec: int = STORED
    payload: bytes = b""
    data_check: int = 0  # the CRC-32 of the data
    checked_bits: int = 0  # the mask of the bits of `data_check` that the frame gives
    last: bool = False
    continues: bool = False  # the model of the block before. Its data check covers their run
    has_copies: bool = False  # of earlier data, so that its codec has only the rest
    is_header: bool = False
    offset: int = 0  # of the data in its archive
    archive: int = 0  # the id of its archive
    length: int = 0  # of the frame in the file
    check: int = 0  # its last four bytes
    note: Note | None = None
    # Only a writer knows these, and puts them into notes.
    lines: int = 0  # line feeds in the data
    ends_line: bool = False
    words: bytes = b""

    @property
    def end(self) -> int:
        return self.offset + self.size


def seal(*parts: bytes, check: int = 0, before: bytes = b"") -> tuple[bytes, int]:
    """A frame of `parts`, and its check, which goes on from the `check` of the frame before.
    `before` is put in front of the frame, which spares a caller another copy of it."""
    for part in parts:
        check = crc32(part, check)
    return b"".join([before, *parts, CHECK.pack(check)]), check


def too_new(feature: str) -> NewerVersionError:
    return NewerVersionError(
        f"written by a newer version of lsazip ({feature}); upgrade to read it"
    )
