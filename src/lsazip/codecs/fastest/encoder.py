"""Writes a block with static tables or, if it is too short to repay them, with Deflate."""

from __future__ import annotations

import zlib

from lsazip._core.encoders.fastest.text import encode_block
from lsazip.codecs.fastest.format import DEFLATED, RAW_DEFLATE
from lsazip.varint import pack_varint

LEAST_FOR_TABLES = 1 << 12
MOST_FOR_DEFLATE = 1 << 15  # between the two, both are tried


def encode(block: bytes | memoryview) -> bytes | None:
    """None for noise."""
    payloads = []
    if len(block) >= LEAST_FOR_TABLES and (streams := encode_block(block)):
        side, lists = streams
        payloads.append(b"".join([pack_varint(len(side)), side, lists]))
    if len(block) <= MOST_FOR_DEFLATE:
        payloads.append(pack_varint(DEFLATED) + zlib.compress(block, 6, RAW_DEFLATE))
    return min(payloads, key=len, default=None)
