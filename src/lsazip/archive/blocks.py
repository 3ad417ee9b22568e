"""Blocks: pieces of data that are coded, checked and decoded each on its own."""

from __future__ import annotations

import zlib
from typing import NamedTuple

from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.codecs.levels import Level
from lsazip.errors import DamagedError


class Block(NamedTuple):
    codec: Codec
    size: int  # of the data
    data_check: int
    payload: bytes
    stored: bool  # the payload is the data itself
    last: bool


def encode_block(data: bytes, level: Level, last: bool, checkpoint: Checkpoint) -> Block:
    codec, payload = level.encode(data, checkpoint) or (level.codecs[-1], data)
    return Block(codec, len(data), zlib.crc32(data), payload, payload is data, last)


def decode_block(block: Block, checkpoint: Checkpoint) -> bytes:
    """The block's data, which has passed its check."""
    data = block.payload
    if not block.stored:
        data = block.codec.decode(block.payload, block.size, checkpoint)
    if len(data) != block.size or zlib.crc32(data) != block.data_check:
        raise DamagedError("damaged: a block's data does not match its checksum")
    return data


def block_memory(coder: Codec | Level, size: int, stored: bool = False) -> int:
    """The most bytes that work on one block takes, with its data and its payload."""
    return 2 * size + (0 if stored else coder.memory(size))
