"""The frame that `encode` puts around a range-coded stream. See docs/internals/models.md.

    version (1 byte) | token count (LEB128) | check of the ids (4) | stream | seal (3)

The seal covers the model's settings and all before it, so damage or the wrong model shows
before any work is done. The check of the ids catches a model with other counts.
"""

from __future__ import annotations

import zlib
from typing import NamedTuple

from lsazip.errors import DamagedError, NewerVersionError
from lsazip.predictors.settings import Settings
from lsazip.varint import pack_varint, unpack_varint

VERSION = 1
_CHECK_BYTES, _SEAL_BYTES = 4, 3


class TokenFrame(NamedTuple):
    tokens: int
    check: bytes
    stream: bytes


def pack_frame(frame: TokenFrame, settings: Settings, learned: int) -> bytes:
    """`learned` is the number of tokens that the model knew beforehand."""
    body = bytes([VERSION]) + pack_varint(frame.tokens) + frame.check + frame.stream
    return body + seal(body, settings, learned)


def unpack_frame(blob: bytes, settings: Settings, learned: int) -> TokenFrame:
    body = blob[:-_SEAL_BYTES]
    if not body or blob[-_SEAL_BYTES:] != seal(body, settings, learned):
        raise DamagedError("the stream is damaged or cut short, or another model encoded it")
    if body[0] != VERSION:
        raise NewerVersionError(f"the stream has version {body[0]}: it needs a newer lsazip")
    tokens, start = unpack_varint(body, 1)
    return TokenFrame(tokens, body[start : start + _CHECK_BYTES], body[start + _CHECK_BYTES :])


def check_of(ids: memoryview) -> bytes:
    """`ids` are little-endian uint32."""
    return zlib.crc32(ids).to_bytes(_CHECK_BYTES, "little")


def seal(body: bytes, settings: Settings, learned: int) -> bytes:
    model = f"{settings.predictor} {settings.order} {settings.contexts} {settings.alphabet}"
    start = zlib.crc32(f"{model} {learned}".encode())
    return zlib.crc32(body, start).to_bytes(4, "little")[:_SEAL_BYTES]
