"""The bytes of an archive: a header and blocks, each in a frame that ends in a check.

A check is the CRC-32 of everything before it, apart from earlier checks, so it also catches a
frame that was dropped, moved or taken from another archive. See docs/internals/format.md.
"""

from __future__ import annotations

import struct
import zlib

from lsazip.archive.blocks import Block
from lsazip.archive.header import MAGIC, PREFIX_SIZE, pack_header, too_new, unpack_header
from lsazip.codecs.codec import Codec
from lsazip.errors import DamagedError

CHECK = struct.Struct("<I")
BLOCK_HEAD = struct.Struct("<BIII")  # flags, size of the data, size of the payload, data check
LAST, STORED = 0x01, 0x02
MAX_PAYLOAD = 2**24  # bounds what is buffered on the word of a length that is not yet checked


class FrameWriter:
    """Turns the blocks of one archive, in order, into its bytes."""

    def __init__(self) -> None:
        self._check = 0
        self._started = False

    def pack(self, block: Block) -> bytes:
        header = b"" if self._started else self._seal(pack_header(block.codec))
        self._started = True
        flags = LAST * block.last | STORED * block.stored
        head = BLOCK_HEAD.pack(flags, block.size, len(block.payload), block.data_check)
        return header + self._seal(head, block.payload)

    def _seal(self, *parts: bytes) -> bytes:
        for part in parts:
            self._check = zlib.crc32(part, self._check)
        return b"".join([*parts, CHECK.pack(self._check)])


class FrameParser:
    """Turns the bytes of one archive, added to `buffer` in pieces of any size, into blocks."""

    def __init__(self, offset: int = 0) -> None:
        self.buffer = bytearray()
        self.missing = PREFIX_SIZE  # bytes that the buffer lacks, after `next_block` gave None
        self.finished = False
        self.offset = offset  # of the buffer in the file, for messages
        self._codec: Codec | None = None
        self._check = 0

    @property
    def started(self) -> bool:
        return bool(self.buffer) or self._codec is not None

    def next_block(self) -> Block | None:
        """The next block, with its frame checked, or None if more bytes are needed."""
        if self._codec is None:
            self._codec = self._take_header()
        if self._codec is None or not self._has(BLOCK_HEAD.size):
            return None
        flags, size, payload_size, data_check = BLOCK_HEAD.unpack_from(self.buffer)
        damaged = DamagedError(f"damaged: the block at byte {self.offset:,} has impossible lengths")
        if payload_size > MAX_PAYLOAD:
            raise damaged
        payload = self._take_frame("block", BLOCK_HEAD.size, payload_size)
        if payload is None:
            return None
        if flags & ~(LAST | STORED):
            raise too_new(f"block flags {flags:#04x}")
        stored = bool(flags & STORED)
        if payload_size != size if stored else payload_size >= size:
            raise damaged
        if size > self._codec.largest_block:
            raise too_new(f"a block of {size:,} bytes")
        self.finished = bool(flags & LAST)
        return Block(self._codec, size, data_check, payload, stored, self.finished)

    def _take_header(self) -> Codec | None:
        if not MAGIC.startswith(self.buffer[: len(MAGIC)]):
            if self.offset:
                raise DamagedError(f"damaged: trailing garbage from byte {self.offset:,}")
            raise DamagedError("not an lsazip archive, or damaged at its start")
        if not self._has(PREFIX_SIZE):
            return None
        body = self._take_frame("header", PREFIX_SIZE, self.buffer[PREFIX_SIZE - 1])
        return None if body is None else unpack_header(body)

    def _take_frame(self, kind: str, head_size: int, body_size: int) -> bytes | None:
        """Remove a whole frame from the buffer, check it, and return its body."""
        end = head_size + body_size
        if not self._has(end + CHECK.size):
            return None
        with memoryview(self.buffer) as view:
            self._check = zlib.crc32(view[:end], self._check)
            body = view[head_size:end].tobytes()
        if (self._check,) != CHECK.unpack_from(self.buffer, end):
            raise DamagedError(f"damaged: the {kind} at byte {self.offset:,} fails its checksum")
        del self.buffer[: end + CHECK.size]
        self.offset += end + CHECK.size
        return body

    def _has(self, size: int) -> bool:
        self.missing = max(size - len(self.buffer), 0)
        return not self.missing
