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
from lsazip.codecs.words import (
    AS_BYTES,
    AS_NOISE,
    AS_WORDS,
    CodeBytes,
    CodeIds,
    Limits,
    code_noise,
    code_words,
)

LEAST_NOISE_VALUES = 20
MOST_CONTROL_SHARE = 0.02
CONTROLS = bytes(range(1, 8)) + bytes(range(14, 27))  # not NUL, which pads text in a tar file


def is_incompressible(block: bytes) -> bool:
    return looks_random(block, 256)


def is_noise(block: bytes) -> bool:
    return looks_random(block, LEAST_NOISE_VALUES)


def looks_binary(block: bytes) -> bool:
    sample = block[::61]
    return len(sample.translate(None, CONTROLS)) < (1 - MOST_CONTROL_SHARE) * len(sample)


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

    def write_bytes(self, block: bytes, code_block: CodeBytes, method: int = AS_BYTES) -> bytes:
        self._coder.code_number(method)
        code_block(self._coder, block)
        return bytes(self._encoder.finish())

    def write_noise(self, block: bytes) -> bytes:
        return self.write_bytes(block, code_noise, AS_NOISE)
