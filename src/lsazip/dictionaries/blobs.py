"""A record's blob: a body, and then a check of three bytes. See docs/internals/one-pass.md."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Protocol

from lsazip.codecs.codec import Codec
from lsazip.errors import DamagedError, LimitError
from lsazip.varint import pack_varint, unpack_varint

CHECK_SIZE = 3
LONGEST_SHORT = 1 << 14  # a longer record repays a model of its own, that goes on learning
LONGEST_RECORD = 1 << 28
# What a body's first byte may say. Below these, the body is a short record's payload.
STORED = b"\xff"
SIZED = b"\xfe", b"\xfd"  # a size, and then the payload of the first or the second codec
FIRST_RESERVED = b"\xfc"


class ShortCoder(Protocol):
    def encode(self, records: tuple[bytes, ...]) -> Sequence[bytes | None]:
        """None for a record that it declines."""

    def decode(self, payloads: tuple[bytes, ...], longest: int) -> list[bytes | None]: ...


class BlobCoder:
    """Frames records under one dictionary. Not for use by two threads at once."""

    def __init__(self, short: ShortCoder, codecs: tuple[Codec, ...], name: str) -> None:
        """The last of `codecs` must take a record of any length."""
        self._short, self._seed = short, zlib.crc32(name.encode())
        self._codecs = dict(zip(SIZED, codecs, strict=False))

    def pack(self, records: Sequence[bytes]) -> list[bytes]:
        payloads = iter(self._short.encode(tuple([r for r in records if len(r) <= LONGEST_SHORT])))
        blobs = []
        for record in records:
            body = next(payloads) if len(record) <= LONGEST_SHORT else None
            if body is None:
                body = self._pack_long(record)
            if len(body) > len(record):
                body = STORED + record
            blobs.append(body + self._check(record, body))
        return blobs

    def unpack(self, blobs: Sequence[bytes], max_size: int) -> list[bytes]:
        bodies = [blob[:-CHECK_SIZE] for blob in blobs]
        short = tuple([body for body in bodies if body < FIRST_RESERVED])
        decoded = iter(self._short.decode(short, LONGEST_SHORT))
        records = []
        for blob, body in zip(blobs, bodies, strict=True):
            record = next(decoded) if body < FIRST_RESERVED else self._unpack_long(body, max_size)
            if record is None or self._check(record, body) != blob[-CHECK_SIZE:]:
                raise _damaged()
            _check_size(len(record), max_size)
            records.append(record)
        return records

    def _pack_long(self, record: bytes) -> bytes:
        from lsazip.codecs.mix.encoder import is_incompressible

        if len(record) > LONGEST_RECORD:
            raise LimitError(f"a record may have {LONGEST_RECORD:,} bytes: use lsazip.compress")
        for lead, codec in () if is_incompressible(record) else self._takers(len(record)).items():
            if (payload := codec.encode(record, keep_going)) is not None:
                return lead + pack_varint(len(record)) + payload
        return STORED + record

    def _takers(self, size: int) -> dict[bytes, Codec]:
        *others, last = self._codecs.items()
        return dict([*(pair for pair in others if size <= pair[1].largest_block), last])

    def _unpack_long(self, body: bytes, max_size: int) -> bytes | None:
        if body[:1] not in SIZED:
            return body[1:] if body[:1] == STORED else None
        size, start = unpack_varint(body, 1)
        codec = self._takers(size).get(body[:1])
        if codec is None or not 0 < size <= LONGEST_RECORD:
            return None
        _check_size(size, max_size)
        return codec.decode(body[start:], size, keep_going)

    def _check(self, record: bytes, body: bytes) -> bytes:
        """Covers the dictionary, through the seed; the record; and each bit of the blob."""
        return zlib.crc32(body, zlib.crc32(record, self._seed)).to_bytes(4, "little")[:CHECK_SIZE]


def _check_size(size: int, max_size: int) -> None:
    if size > max_size:
        raise LimitError(f"a record of {size:,} bytes is past max_size={max_size:,}")


def _damaged() -> DamagedError:
    return DamagedError("the record is damaged, or was compressed with another dictionary")


def keep_going() -> None:
    """Python handles a pending Ctrl-C on entering any function."""
