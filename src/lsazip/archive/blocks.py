"""Blocks: pieces of data that are coded, checked and decoded each on its own."""

from __future__ import annotations

import zlib

from lsazip.archive.frames import NAMED, STORED, Frame, Header, too_new
from lsazip.codecs import table
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.codecs.levels import Level
from lsazip.errors import DamagedError


def encode_block(data: bytes, header: Header, level: Level, checkpoint: Checkpoint) -> Frame:
    codec, payload = level.encode(data, checkpoint) or (None, data)
    return Frame(header, len(data), NAMED if codec else STORED, payload, zlib.crc32(data))


def codec_of(frame: Frame) -> Codec | None:
    """None for a stored block. NewerVersionError for what only a later release can decode."""
    codec = table.by_name(frame.header.model)
    if codec is None:
        raise too_new(f"model {frame.header.model!a}")
    if frame.size > codec.largest_block:
        raise too_new(f"a block of {frame.size:,} bytes")
    return None if frame.codec == STORED else codec


def decode_block(frame: Frame, codec: Codec | None, checkpoint: Checkpoint) -> bytes:
    """The block's data, which has passed its check."""
    data = codec.decode(frame.payload, frame.size, checkpoint) if codec else frame.payload
    if len(data) != frame.size or zlib.crc32(data) & frame.checked_bits != frame.data_check:
        raise DamagedError("damaged: a block's data does not match its checksum")
    return data


def block_memory(coder: Codec | Level | None, size: int) -> int:
    """The most bytes that work on one block takes, with its data and its payload."""
    return 2 * size + (coder.memory(size) if coder else 0)
