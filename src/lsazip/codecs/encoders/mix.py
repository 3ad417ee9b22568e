"""Chooses whether `mix` codes a block as words, as bytes or as noise."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.encoders.words import PayloadWriter, is_incompressible, is_noise, looks_binary

if TYPE_CHECKING:
    from lsazip.codecs.mix import Mix

LEAST_FOR_WORDS = 12_000
MOST_SPELLED_SHARE = 0.4
SPELLED_ALLOWANCE = 30_000  # any text starts with mostly new words


def encode(codec: Mix, block: bytes, checkpoint: Checkpoint) -> bytes | None:
    if is_incompressible(block):
        return None
    writer = PayloadWriter(codec.efforts, checkpoint)
    if is_noise(block):
        return writer.write_noise(block)
    if len(block) >= LEAST_FOR_WORDS and not looks_binary(block):
        text = writer.split(block, codec.limits(len(block)))
        if text and text.spelled_size <= MOST_SPELLED_SHARE * len(block) + SPELLED_ALLOWANCE:
            return writer.write_words(text, codec.code_ids)
        del text  # before the byte model takes its memory
    return writer.write_bytes(block, codec.code_bytes)
