"""The payload of `mix`, with the models of `deep` for tokens and bytes."""

from __future__ import annotations

from lsazip._core.codecs.deep.byte_model import code_bytes
from lsazip._core.codecs.deep.token_model import code_tokens
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.mix.format import MixFormat


class DeepFormat(MixFormat):
    def code_ids(self, coder: BitCoder, text: ParsedText) -> None:
        code_tokens(coder, text, self.efforts.tokens)

    def code_bytes(self, coder: BitCoder, block: bytes, stride: int = 0) -> bytes:
        """`stride` is the size of a binary record, or 0 for text."""
        return code_bytes(coder, block, self.efforts.bytes, coder.code_number(stride))
