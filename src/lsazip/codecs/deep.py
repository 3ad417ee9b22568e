"""`deep`: the streams of `mix`, under many more contexts and two layers of mixing."""

from __future__ import annotations

from lsazip._core.codecs.deep.byte_model import code_bytes
from lsazip._core.codecs.deep.efforts import DEEP
from lsazip._core.codecs.deep.token_model import code_tokens
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.mix import Mix


class Deep(Mix):
    efforts = DEEP
    largest_tables = 450 << 20

    def memory(self, size: int) -> int:
        limits = self.limits(size)
        tables = (12 << 20) + min(900 * size, self.largest_tables)
        return limits.memory(0) + tables + 300 * limits.types

    def code_ids(self, coder: BitCoder, text: ParsedText) -> None:
        code_tokens(coder, text, self.efforts.tokens)

    def code_bytes(self, coder: BitCoder, block: bytes, stride: int = 0) -> bytes:
        """`stride` is the size of a binary record, or 0 for text."""
        return code_bytes(coder, block, self.efforts.bytes, coder.code_number(stride))

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.encoders.deep import encode

        return encode(self, block, checkpoint)
