"""Short records under a prior of a language or a transformer, in place of a trained dictionary."""

from __future__ import annotations

from collections.abc import Callable

from lsazip.codecs.codec import Checkpoint
from lsazip.dictionaries.blobs import FIRST_RESERVED, LONGEST_SHORT, keep_going
from lsazip.errors import DamagedError


class ProseCoder:
    """A record is a block of the codec, under the limits of the longest, so it needs no size."""

    def __init__(
        self,
        write: Callable[[bytes, int, Checkpoint], bytes | None],
        read: Callable[[bytes, int, Checkpoint], bytes],
    ) -> None:
        self._write, self._read = write, read

    def encode(self, records: tuple[bytes, ...]) -> list[bytes | None]:
        return [self._encode(record) if record else b"" for record in records]

    def decode(self, payloads: tuple[bytes, ...], longest: int) -> list[bytes | None]:
        return [self._decode(payload) if payload else b"" for payload in payloads]

    def _encode(self, record: bytes) -> bytes | None:
        payload = self._write(record, LONGEST_SHORT, keep_going)
        return payload if payload and payload < FIRST_RESERVED else None

    def _decode(self, payload: bytes) -> bytes | None:
        try:
            return self._read(payload, LONGEST_SHORT, keep_going)
        except DamagedError:
            return None
