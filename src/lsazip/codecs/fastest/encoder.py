"""Writes a block with static tables, or with Deflate in the few cases where that is smaller."""

from __future__ import annotations

import zlib

from lsazip._core.encoders.fastest.text import encode_block
from lsazip.codecs.fastest.format import DEFLATED, RAW_DEFLATE
from lsazip.varint import pack_varint

LEAST_FOR_TABLES = 1 << 12
MOST_FOR_DEFLATE = 1 << 15  # between the two, both are tried
SAMPLE_SIZE = 1 << 15
MOST_SAMPLES = 8
COLD_START = 1.1  # how much worse Deflate does on a sample than on the whole


def encode(block: bytes | memoryview) -> bytes | None:
    """None for noise."""
    if len(block) < LEAST_FOR_TABLES:
        return _deflated(block)
    streams = encode_block(block)
    if streams is None:
        return None
    payload = b"".join([pack_varint(len(streams[0])), *streams])
    if len(block) <= MOST_FOR_DEFLATE or _may_deflate_better(block, len(payload)):
        return min(payload, _deflated(block), key=len)
    return payload


def _deflated(block: bytes | memoryview) -> bytes:
    return pack_varint(DEFLATED) + zlib.compress(block, 6, RAW_DEFLATE)


def _may_deflate_better(block: bytes | memoryview, to_beat: int) -> bool:
    """Binary data may change its ways so often that one set of tables cannot follow it."""
    count = min(len(block) // (16 * SAMPLE_SIZE) + 1, MOST_SAMPLES)
    starts = [(len(block) - SAMPLE_SIZE) * (2 * n + 1) // (2 * count) for n in range(count)]
    samples = [bytes(block[start : start + SAMPLE_SIZE]) for start in starts]
    if not any(b"\0" in sample for sample in samples):
        return False
    rate = sum(len(_deflated(sample)) for sample in samples) / (count * SAMPLE_SIZE)
    return rate * len(block) < COLD_START * to_beat
