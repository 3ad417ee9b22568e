"""Chooses whether `english` takes a block, and writes it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint, Offer
from lsazip.codecs.english.format import EnglishLimits

if TYPE_CHECKING:
    from lsazip._core.codecs.english.prior_weights import PriorWeights
    from lsazip._core.codecs.english.text import EnglishText

N_WINDOWS, WINDOW = 32, 192  # the sample of a block, in bytes
PLAIN_WORD = re.compile(rb"""(?<!\S)["'(]?[A-Za-z\x80-\xff][-a-z'\x80-\xff]*+[.,;:!?"')]*+(?!\S)""")


class Thresholds(NamedTuple):
    """The least shares of a block's visible bytes for which the prior is worth its time."""

    plain: float  # in words that stand as they do in prose, and not in code or markup
    known: float  # in words that the prior knows


# The shorter a block, the more it gains from the prior, and the less it need be prose. Below the
# thresholds, a short one may still win a trial against the codec that has no prior.
SHORT_THRESHOLDS, TRIAL_THRESHOLDS = (
    Thresholds(0.55, 0.65),
    {1024: Thresholds(0, 0), 12_000: Thresholds(0.25, 0.45)},
)  # by size
# By effort. `mix` is quicker than the prior, so there a small gain is not enough.
LONG_THRESHOLDS = {"full": Thresholds(0.65, 0.72), "best": Thresholds(0.35, 0.6)}


def offer(
    load: Callable[[], PriorWeights], effort: str, block: bytes, checkpoint: Checkpoint
) -> Offer | None:
    trial = next(
        (thresholds for size, thresholds in TRIAL_THRESHOLDS.items() if len(block) <= size), None
    )
    high = SHORT_THRESHOLDS if trial else LONG_THRESHOLDS[effort]
    low = trial or high
    sample = _sample(block)
    if (plain := _plain_share(sample)) < low.plain:  # most other data never loads the prior
        return None
    weights = load()
    text = _read(weights, sample, len(sample), checkpoint)
    if text is None or (known := text.known_share()) < low.known:
        return None
    payload = write(weights, block, len(block), checkpoint, text if sample is block else None)
    return None if payload is None else Offer(payload, plain >= high.plain and known >= high.known)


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
