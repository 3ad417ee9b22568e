"""Chooses whether `english` takes a block, and writes it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from lsazip._core.encoders.randomness import sampled_strings
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint, Offer
from lsazip.codecs.english.format import EnglishLimits
from lsazip.codecs.mix.encoder import looks_binary

if TYPE_CHECKING:
    from lsazip._core.codecs.english.prior_weights import PriorWeights
    from lsazip._core.codecs.english.text import EnglishText

N_WINDOWS, WINDOW = 32, 192  # the sample of a block, in bytes
PLAIN_WORD = re.compile(rb"""(?<!\S)["'(]?[A-Za-z\x80-\xff][-a-z'\x80-\xff]*+[.,;:!?"')]*+(?!\S)""")

# Prose needs no trial. It has these shares of its visible bytes in words that stand as they do in
# prose, and not in code or markup, and in words that the prior knows.
PLAIN_IN_PROSE, KNOWN_IN_PROSE = 0.55, 0.65
PLAIN_IN_PURE_PROSE = 0.65  # which commented code and manuals seldom reach

# Markup, mail and code gain by their known words, but only where they are new: the codec without
# a prior is the better at repeats. The expected gain of a block is the product of those two shares.
ALWAYS_TRIED = 24_000  # bytes
SURE_KNOWN, SURE_GAIN = 0.55, 0.2  # with both, it needs no trial
# The prior's head start counts for less in a longer block. So with the root of the bytes past
# FREE_SIZE, a trial's least known share grows to SURE_KNOWN, and its least gain from none.
FREE_SIZE, GROWTH_SIZE = 110_000, 300_000
LEAST_KNOWN = 0.4
LEAST_GAIN = {"full": 0.14, "best": 0.08}


def offer(
    load: Callable[[], PriorWeights], effort: str, block: bytes, checkpoint: Checkpoint
) -> Offer | None:
    size, sample = len(block), _sample(block)
    is_plain = _plain_share(sample) >= PLAIN_IN_PROSE
    novelty = cache(lambda: _novelty(block))
    growth = min(math.sqrt(max(size - FREE_SIZE, 0) / GROWTH_SIZE), 1)
    least_known = LEAST_KNOWN + growth * (SURE_KNOWN - LEAST_KNOWN)
    least_gain = growth * LEAST_GAIN[effort]
    if not is_plain and (looks_binary(block) or novelty() < least_gain):
        return None  # most long blocks of other data never load the prior
    weights = load()
    if (text := _read(weights, sample, len(sample), checkpoint)) is None:
        return None
    known = text.known_share()
    is_sure = is_plain and known >= KNOWN_IN_PROSE
    if size > ALWAYS_TRIED and not is_sure:
        if known < least_known or known * novelty() < least_gain:
            return None
        is_sure = known >= SURE_KNOWN and known * novelty() >= SURE_GAIN
    payload = write(weights, block, size, checkpoint, text if sample is block else None)
    return None if payload is None else Offer(payload, is_sure)


def looks_like_prose(block: bytes) -> bool:
    return _plain_share(_sample(block)) >= PLAIN_IN_PURE_PROSE


def write(
    weights: PriorWeights,
    block: bytes,
    size: int,
    checkpoint: Checkpoint,
    text: EnglishText | None = None,
) -> bytes | None:
    """The payload under the limits for `size` bytes, or None if the block passes them."""
    from lsazip._core.codecs.english.block import BlockCoder

    text, limits = text or _read(weights, block, size, checkpoint), EnglishLimits.of(size)
    if not text or text.n_tokens + text.n_spelled > limits.steps or text.n_strings > limits.strings:
        return None
    return BlockCoder(BitCoder(Encoder(), checkpoint), weights, text, *limits).write()


def _read(
    weights: PriorWeights, data: bytes, size: int, checkpoint: Checkpoint
) -> EnglishText | None:
    from lsazip._core.encoders.english_reader import read

    vocabulary, limits = weights.vocabulary, EnglishLimits.of(size)
    most_types = limits.strings + vocabulary.n_symbols
    return read(data, vocabulary, limits.steps, most_types, BitCoder(None, checkpoint))


def _sample(block: bytes) -> bytes:
    if len(block) <= 2 * N_WINDOWS * WINDOW:
        return block
    starts = range(len(block) // (2 * N_WINDOWS), len(block), len(block) // N_WINDOWS)
    return b" ".join(block[start : start + WINDOW] for start in starts)


def _plain_share(sample: bytes) -> float:
    words = PLAIN_WORD.findall(sample.lower() if sample.isupper() else sample)
    return sum(map(len, words)) / (len(sample.translate(None, b" \t\r\n")) + 1)


def _novelty(block: bytes) -> float:
    """The share of the block's strings of 8 bytes that did not come before."""
    sample_bits = max(len(block).bit_length() - 14, 1)
    return (len(sampled_strings(block, sample_bits)) << sample_bits) / len(block)
