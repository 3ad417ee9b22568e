"""Splits a block into words, and writes the payload that `codecs.words` reads."""

from __future__ import annotations

from lsazip._core.codecs.mix.efforts import Efforts
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.encoders.huffman_plan import HuffmanPlan
from lsazip._core.encoders.lexer import parse
from lsazip._core.encoders.randomness import looks_random
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.words import AS_BYTES, AS_WORDS, CodeIds, Limits, code_as_bytes, code_words


def is_incompressible(block: bytes) -> bool:
    return looks_random(block, 256)


class PayloadWriter:
    """Writes one payload, as words or as bytes."""

    def __init__(self, efforts: Efforts, checkpoint: Checkpoint) -> None:
        self._efforts = efforts
        self._encoder = Encoder()
        self._coder = BitCoder(self._encoder, checkpoint, HuffmanPlan)

    def split(self, block: bytes, limits: Limits) -> ParsedText | None:
        """The block as words, unless they would pass a limit."""
        text = ParsedText(*limits)
        return text if parse(block, text, self._coder) else None

    def write_words(self, text: ParsedText, code_ids: CodeIds) -> bytes:
        self._coder.code_number(AS_WORDS)
        code_words(self._coder, text, self._efforts, code_ids)
        return bytes(self._encoder.finish())

    def write_bytes(self, block: bytes, method: int = AS_BYTES) -> bytes:
        self._coder.code_number(method)
        code_as_bytes(self._coder, block, self._efforts, method)
        return bytes(self._encoder.finish())
