"""Chooses whether `mix` codes a block as words, as bytes or as noise, and writes the payload."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.encoders.huffman_plan import HuffmanPlan
from lsazip._core.encoders.lexer import parse
from lsazip._core.encoders.randomness import looks_random
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.mix.format import AS_BYTES, AS_NOISE, AS_WORDS, MixFormat, WordLimits

_Content = TypeVar("_Content", bytes, ParsedText)

LEAST_FOR_WORDS = 12_000
MOST_SPELLED_SHARE = 0.4
SPELLED_ALLOWANCE = 30_000  # any text starts with mostly new words
LEAST_NOISE_VALUES = 20
MOST_CONTROL_SHARE = 0.02
CONTROLS = bytes(range(1, 8)) + bytes(range(14, 27))  # not NUL, which pads text in a tar file


def encode(format: MixFormat, block: bytes, checkpoint: Checkpoint) -> bytes | None:
    if is_incompressible(block):
        return None
    if is_noise(block):
        return write(AS_NOISE, format.code_noise, block, checkpoint)
    if len(block) >= LEAST_FOR_WORDS and not looks_binary(block):
        text = split_words(block, format.limits(len(block)), checkpoint)
        if text and text.spelled_size <= MOST_SPELLED_SHARE * len(block) + SPELLED_ALLOWANCE:
            return write(AS_WORDS, format.code_words, text, checkpoint)
        del text  # before the byte model takes its memory
    return write(AS_BYTES, format.code_bytes, block, checkpoint)


def is_incompressible(block: bytes) -> bool:
    return looks_random(block, 256)


def is_noise(block: bytes) -> bool:
    return looks_random(block, LEAST_NOISE_VALUES)


def looks_binary(block: bytes) -> bool:
    sample = block[::61]
    return len(sample.translate(None, CONTROLS)) < (1 - MOST_CONTROL_SHARE) * len(sample)


def split_words(block: bytes, limits: WordLimits, checkpoint: Checkpoint) -> ParsedText | None:
    """The block as words, unless they would pass a limit."""
    text = ParsedText(*limits)
    return text if parse(block, text, BitCoder(None, checkpoint)) else None


def write(
    method: int,
    code: Callable[[BitCoder, _Content], object],
    content: _Content,
    checkpoint: Checkpoint,
) -> bytes:
    """The payload that names a method, and then has the content as `code` writes it."""
    encoder = Encoder()
    coder = BitCoder(encoder, checkpoint, HuffmanPlan)
    coder.code_number(method)
    code(coder, content)
    return encoder.finish()
