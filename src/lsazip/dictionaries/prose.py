"""Short records under a prior of a language, in place of a trained dictionary."""

from __future__ import annotations

from lsazip.codecs.english.codec import English
from lsazip.dictionaries.blobs import FIRST_RESERVED, LONGEST_SHORT, keep_going
from lsazip.errors import DamagedError


class ProseCoder:
    """A record is a block of the codec, under the limits of the longest, so it needs no size."""

    def __init__(self, codec: English) -> None:
        self._codec = codec

    def encode(self, records: tuple[bytes, ...]) -> list[bytes | None]:
        return [self._encode(record) if record else b"" for record in records]

    def decode(self, payloads: tuple[bytes, ...], longest: int) -> list[bytes | None]:
        return [self._decode(payload) if payload else b"" for payload in payloads]

    def _encode(self, record: bytes) -> bytes | None:
        from lsazip.codecs.english.encoder import write

        payload = write(self._codec.weights, record, LONGEST_SHORT, keep_going)
        return payload if payload and payload < FIRST_RESERVED else None

    def _decode(self, payload: bytes) -> bytes | None:
        try:
            return self._codec.decode_within(payload, LONGEST_SHORT, keep_going)
        except DamagedError:
            return None
