"""Chooses whether `deep` codes a block as words, as text or as binary records."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from lsazip._core.encoders.strides import likely_stride
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.encoders.words import PayloadWriter, is_incompressible, is_noise, looks_binary
from lsazip.codecs.mix import FastMix
from lsazip.codecs.words import Limits

if TYPE_CHECKING:
    from lsazip.codecs.deep import Deep

LEAST_FOR_WORDS = 100_000
TRIAL_SIZE = 300_000
LEAST_GAIN = 1.06  # of words over bytes under `fast`. Below it, bytes gain more from depth


def encode(codec: Deep, block: bytes, checkpoint: Checkpoint) -> bytes | None:
    if is_incompressible(block):
        return None
    writer = PayloadWriter(codec.efforts, checkpoint)
    if is_noise(block):
        return writer.write_noise(block)
    if looks_binary(block):
        return writer.write_bytes(block, partial(codec.code_bytes, stride=likely_stride(block)))
    if len(block) >= LEAST_FOR_WORDS and _suits_words(block, checkpoint):
        text = writer.split(block, codec.limits(len(block)))
        if text is not None:
            return writer.write_words(text, codec.code_ids)
    return writer.write_bytes(block, codec.code_bytes)


def _suits_words(block: bytes, checkpoint: Checkpoint) -> bool:
    start = max(len(block) - TRIAL_SIZE, 0) // 2
    sample, light = block[start : start + TRIAL_SIZE], FastMix("trial")
    writer = PayloadWriter(light.efforts, checkpoint)
    text = writer.split(sample, Limits(len(sample), len(sample) // 2, len(sample)))
    if text is None:
        return False
    as_bytes = PayloadWriter(light.efforts, checkpoint).write_bytes(sample, light.code_bytes)
    return len(as_bytes) > LEAST_GAIN * len(writer.write_words(text, light.code_ids))
