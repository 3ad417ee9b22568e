"""The codecs `mix` and `mix:effort=fast`."""

from __future__ import annotations

from lsazip._core.codecs.mix.efforts import FAST, FULL
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.codecs.mix.format import MixFormat


class MixCodec(Codec):
    format = MixFormat(FULL)
    largest_tables = 40 << 20

    def memory(self, size: int) -> int:
        return self.format.limits(size).memory(self.largest_tables)

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.mix.encoder import encode

        return encode(self.format, block, checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        return self.format.decode(payload, size, checkpoint)


class FastMixCodec(MixCodec):
    format = MixFormat(FAST)
    largest_tables = 10 << 20
