"""Writes a block with static tables, or with Deflate in the few cases where that is smaller."""

from __future__ import annotations

import zlib

from lsazip._core.encoders.fastest.text import encode_block
from lsazip.codecs.fastest.format import DEFLATED, RAW_DEFLATE
from lsazip.varint import pack_varint

LEAST_FOR_TABLES = 1 << 12
MOST_FOR_DEFLATE = 1 << 15  # between the two, both are tried
DEFLATE_LEVEL = 6
WINDOW = 1 << 15  # of Deflate
SAMPLE_SIZE = 1 << 13
N_SAMPLES = 16
CONTROLS = range(1, 7)  # which binary data has, and a tar of texts has not


def encode(block: bytes | memoryview) -> bytes | None:
    """None for noise."""
    if len(block) < LEAST_FOR_TABLES:
        return _deflated(block)
    payload = encode_block(block)
    if payload is None:
        return None
    if len(block) <= MOST_FOR_DEFLATE or _may_deflate_better(block, len(payload)):
        return min(payload, _deflated(block), key=len)
    return payload


def _deflated(block: bytes | memoryview) -> bytes:
    return pack_varint(DEFLATED) + zlib.compress(block, DEFLATE_LEVEL, RAW_DEFLATE)


def _may_deflate_better(block: bytes | memoryview, to_beat: int) -> bool:
    """Binary data may change its ways so often that one set of tables cannot follow it."""
    size = min(SAMPLE_SIZE, len(block) // N_SAMPLES)
    starts = [len(block) * n // N_SAMPLES for n in range(N_SAMPLES)]
    samples = [bytes(block[start : start + size]) for start in starts]
    if not any(control in sample for sample in samples for control in CONTROLS):
        return False
    total = 0
    for start, sample in zip(starts, samples, strict=True):
        before = block[max(start - WINDOW, 0) : start]
        deflater = zlib.compressobj(DEFLATE_LEVEL, wbits=RAW_DEFLATE, zdict=before)
        total += len(deflater.compress(sample) + deflater.flush())
    return total * len(block) < to_beat * N_SAMPLES * size
