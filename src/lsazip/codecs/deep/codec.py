"""The codec `deep`."""

from __future__ import annotations

from lsazip._core.codecs.deep.efforts import DEEP
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.deep.format import DeepFormat
from lsazip.codecs.mix.codec import MixCodec


class DeepCodec(MixCodec):
    format: DeepFormat = DeepFormat(DEEP)
    largest_tables = 450 << 20

    def memory(self, size: int) -> int:
        limits = self.format.limits(size)
        tables = (12 << 20) + min(900 * size, self.largest_tables)
        return limits.memory(0) + tables + 300 * limits.types

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.deep.encoder import encode

        return encode(self.format, block, checkpoint)
