"""The payload of `fastest`, which docs/internals/fastest-format.md specifies."""

from __future__ import annotations

import zlib

from lsazip._core.codecs.fastest.text import decode_block
from lsazip.errors import DamagedError
from lsazip.varint import unpack_varint

DEFLATED = 0  # in place of the size of the side stream
RAW_DEFLATE = -15  # zlib's name for a stream without header or checksum


def decode(payload: bytes | memoryview, size: int) -> bytes:
    n_side, start = unpack_varint(payload, 0)
    streams = memoryview(payload)[start:]
    if n_side > len(streams):
        raise DamagedError("a block is damaged: it is cut short")
    return _inflate(streams, size) if n_side == DEFLATED else decode_block(streams, n_side, size)


def _inflate(stream: memoryview, size: int) -> bytes:
    inflater = zlib.decompressobj(RAW_DEFLATE)
    try:
        block = inflater.decompress(stream, size + 1)
    except zlib.error as error:
        raise DamagedError("a block is damaged: it does not inflate") from error
    if len(block) != size or not inflater.eof or inflater.unused_data:
        raise DamagedError("a block is damaged: it inflates to another size")
    return block
