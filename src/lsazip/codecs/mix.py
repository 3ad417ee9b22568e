"""`mix`: context mixing over words, or over bytes where those do not suit. It takes any data."""

from __future__ import annotations

from lsazip._core.codecs.mix.byte_model import code_bytes
from lsazip._core.codecs.mix.efforts import FAST, FULL
from lsazip._core.codecs.mix.token_model import code_tokens
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.codecs.words import Limits, read_payload


class Mix(Codec):
    efforts = FULL
    largest_tables = 40 << 20

    def limits(self, size: int) -> Limits:
        return Limits(size, size // 2, min(size, size // 32 + 8192))

    def memory(self, size: int) -> int:
        return self.limits(size).memory(self.largest_tables)

    def code_ids(self, coder: BitCoder, text: ParsedText) -> None:
        code_tokens(coder, text, self.efforts.tokens)

    def code_bytes(self, coder: BitCoder, block: bytes) -> bytes:
        return code_bytes(coder, block, self.efforts.bytes)

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.encoders.mix import encode

        return encode(self, block, checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        return read_payload(
            payload, self.limits(size), self.efforts, self.code_ids, self.code_bytes, checkpoint
        )


class FastMix(Mix):
    efforts = FAST
    largest_tables = 10 << 20
