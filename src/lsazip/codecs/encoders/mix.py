"""Chooses whether `mix` codes a block as words, as bytes or as noise."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lsazip._core.encoders.randomness import looks_random
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.encoders.words import PayloadWriter, is_incompressible
from lsazip.codecs.words import AS_NOISE

if TYPE_CHECKING:
    from lsazip.codecs.mix import Mix

LEAST_FOR_WORDS = 12_000
LEAST_NOISE_VALUES = 20
MOST_SPELLED_SHARE = 0.4
SPELLED_ALLOWANCE = 30_000  # any text starts with mostly new words
MOST_CONTROL_SHARE = 0.02
CONTROLS = bytes(range(1, 8)) + bytes(range(14, 27))  # not NUL, which pads text in a tar file


def encode(codec: Mix, block: bytes, checkpoint: Checkpoint) -> bytes | None:
    if is_incompressible(block):
        return None
    writer = PayloadWriter(codec.efforts, checkpoint)
    if looks_random(block, LEAST_NOISE_VALUES):
        return writer.write_bytes(block, AS_NOISE)
    if len(block) >= LEAST_FOR_WORDS and not looks_binary(block):
        text = writer.split(block, codec.limits(len(block)))
        if text and text.spelled_size <= MOST_SPELLED_SHARE * len(block) + SPELLED_ALLOWANCE:
            return writer.write_words(text, codec.code_ids)
        del text  # before the byte model takes its memory
    return writer.write_bytes(block)


def looks_binary(block: bytes) -> bool:
    sample = block[::61]
    return len(sample.translate(None, CONTROLS)) < (1 - MOST_CONTROL_SHARE) * len(sample)
