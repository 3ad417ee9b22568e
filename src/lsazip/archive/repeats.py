"""Blocks whose long repeats are copies of earlier data, so that a codec has only the literals."""

from __future__ import annotations

import operator
from typing import NamedTuple, cast

from lsazip._core.runtime.checksum import crc32
from lsazip.archive.blocks import block_memory, encode_block
from lsazip.archive.frames import MAX_WINDOW, Frame, Header
from lsazip.codecs import table
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.codecs.levels import Level
from lsazip.errors import DamagedError
from lsazip.varint import pack_varint, unpack_varint

DEFAULT_WINDOW = 2**28
LEAST_WINDOW = 2**16  # which also refuses the number of bits that zstd's --long takes
LIST_CODEC = 2


class Parts(NamedTuple):
    copies: bytes  # their list
    literals: bytes


def window_size(long: bool | int | None) -> int:
    if long is None or isinstance(long, bool):
        return DEFAULT_WINDOW if long else 0
    if not LEAST_WINDOW <= operator.index(long) <= MAX_WINDOW:
        raise ValueError(f"--long takes a size from 64K to 4G, such as 1G, not {long:,} bytes")
    return long


def parts_memory(coder: Codec | Level | None, size: int) -> int:
    return 2 * size + max(block_memory(coder, size), block_memory(_list_codec(), size))


def encode_parts(
    data: bytes, parts: Parts, header: Header, level: Level, checkpoint: Checkpoint
) -> Frame:
    """Every copy saves more than its place in the list costs, so the payload is always shorter."""
    block = encode_block(parts.literals, header, level, checkpoint)
    if not parts.copies:
        return block
    listed = encode_block(parts.copies, header, Level((_list_codec(),)), checkpoint).payload
    sizes = map(pack_varint, (len(parts.copies), len(listed), len(parts.literals)))
    payload = b"".join([*sizes, listed, block.payload])
    return Frame(header, len(data), block.codec, payload, crc32(data), has_copies=True)


def decode_parts(frame: Frame, codec: Codec | None, checkpoint: Checkpoint) -> Parts:
    copies_size, at = unpack_varint(frame.payload, 0)
    listed_size, at = unpack_varint(frame.payload, at)
    literals_size, at = unpack_varint(frame.payload, at)
    if max(copies_size, literals_size) > frame.size or (codec and not literals_size):
        raise DamagedError("damaged: a block has impossible lengths")
    copies, literals = frame.payload[at : at + listed_size], frame.payload[at + listed_size :]
    if listed_size < copies_size:
        copies = _list_codec().decode(copies, copies_size, checkpoint)
    return Parts(copies, codec.decode(literals, literals_size, checkpoint) if codec else literals)


def _list_codec() -> Codec:
    return cast(Codec, table.by_id(LIST_CODEC))
