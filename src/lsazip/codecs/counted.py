"""The count-based codecs: words as in `mix`, with their ids under a rule and a scheme.

The ids have a stream of their own, which comes first, after its length.
"""

from __future__ import annotations

from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.codecs.words.streams import set_tokens
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint
from lsazip.codecs.mix import Mix
from lsazip.codecs.words import Limits, read_payload
from lsazip.predictors.frozen.block_tokens import memory_per_token, unpack_tokens
from lsazip.predictors.settings import Settings
from lsazip.varint import unpack_varint


class Counted(Mix):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name)
        self.settings = settings
        # A token may add to a table of each order, so this keeps one bound on memory for all.
        self.largest_block = BLOCK_SIZE // (1 + settings.order)

    def limits(self, size: int) -> Limits:
        return Limits(size, size, min(size, BLOCK_SIZE // 8))

    def memory(self, size: int) -> int:
        limits = self.limits(size)
        return limits.memory(self.largest_tables) + memory_per_token(self.settings) * limits.tokens

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.encoders.counted import encode

        return encode(self, block, checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        length, start = unpack_varint(payload, 0)
        ids, rest = payload[start : start + length], payload[start + length :]

        def read_ids(_coder: BitCoder, text: ParsedText) -> None:
            set_tokens(text, unpack_tokens(ids, text.n_tokens, self.settings, checkpoint))

        return read_payload(
            rest, self.limits(size), self.efforts, read_ids, self.code_bytes, checkpoint
        )
