"""Chooses whether `deep` codes a block as words, as text or as binary records."""

from __future__ import annotations

from functools import partial

from lsazip._core.codecs.mix.efforts import FAST
from lsazip._core.encoders.strides import likely_stride
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.deep.format import DeepFormat
from lsazip.codecs.mix.encoder import is_incompressible, is_noise, looks_binary, split_words, write
from lsazip.codecs.mix.format import AS_BYTES, AS_NOISE, AS_WORDS, MixFormat, WordLimits

LEAST_FOR_WORDS = 100_000
TRIAL_SIZE = 300_000
LEAST_GAIN = 1.06  # of words over bytes under `fast`. Below it, bytes gain more from depth


def encode(format: DeepFormat, block: bytes, checkpoint: Checkpoint) -> bytes | None:
    if is_incompressible(block):
        return None
    if is_noise(block):
        return write(AS_NOISE, format.code_noise, block, checkpoint)
    if looks_binary(block):
        code_records = partial(format.code_bytes, stride=likely_stride(block))
        return write(AS_BYTES, code_records, block, checkpoint)
    if len(block) >= LEAST_FOR_WORDS and _suits_words(block, checkpoint):
        text = split_words(block, format.limits(len(block)), checkpoint)
        if text is not None:
            return write(AS_WORDS, format.code_words, text, checkpoint)
    return write(AS_BYTES, format.code_bytes, block, checkpoint)


def _suits_words(block: bytes, checkpoint: Checkpoint) -> bool:
    start = max(len(block) - TRIAL_SIZE, 0) // 2
    sample, fast = block[start : start + TRIAL_SIZE], MixFormat(FAST)
    text = split_words(sample, WordLimits(len(sample), len(sample) // 2, len(sample)), checkpoint)
    if text is None:
        return False
    as_bytes = write(AS_BYTES, fast.code_bytes, sample, checkpoint)
    return len(as_bytes) > LEAST_GAIN * len(write(AS_WORDS, fast.code_words, text, checkpoint))
