"""Blocks: pieces of data that are coded, checked and decoded each on its own."""

from __future__ import annotations

import zlib
from typing import NamedTuple

from lsazip.archive import codec
from lsazip.archive.codec import Checkpoint
from lsazip.errors import DamagedError
from lsazip.models.settings import Settings


class Block(NamedTuple):
    settings: Settings
    size: int  # of the data
    data_check: int
    payload: bytes
    stored: bool  # the payload is the data itself
    last: bool


def block_size(settings: Settings) -> int:
    """The most data in a block. A token may add to a table of each order, so higher orders get
    shorter blocks, which keeps one bound on memory for them all."""
    return codec.block_size(settings) // (1 + settings.order)


def encode_block(data: bytes, settings: Settings, last: bool, checkpoint: Checkpoint) -> Block:
    payload = codec.compress_block(data, settings, checkpoint) if data else None
    if payload is None or len(payload) >= len(data):
        payload = data
    return Block(settings, len(data), zlib.crc32(data), payload, payload is data, last)


def decode_block(block: Block, checkpoint: Checkpoint) -> bytes:
    """The block's data, which has passed its check."""
    data = block.payload
    if not block.stored:
        data = codec.decompress_block(block.payload, block.size, block.settings, checkpoint)
    if len(data) != block.size or zlib.crc32(data) != block.data_check:
        raise DamagedError("damaged: a block's data does not match its checksum")
    return data


def block_memory(settings: Settings, size: int, stored: bool = False) -> int:
    """The most bytes that work on one block takes, with its data and its payload."""
    return 2 * size + (0 if stored else codec.memory_needed(settings, size))
