"""The codec `fastest`."""

from __future__ import annotations

from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.codecs.fastest.format import decode


class Fastest(Codec):
    """A block takes so little time that one checkpoint is enough."""

    is_quick = True

    def memory(self, size: int) -> int:
        """A forged payload may take four bytes for each unit of work. Real blocks take less."""
        return (8 << 20) + 13 * size

    def encode(self, block: bytes | memoryview, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.fastest.encoder import encode

        checkpoint()
        return encode(block)

    def decode(self, payload: bytes | memoryview, size: int, checkpoint: Checkpoint) -> bytes:
        checkpoint()
        return decode(payload, size)
