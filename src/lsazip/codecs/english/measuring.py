"""The bits that the codec's models spend on each token of a text, with no stream written."""

from __future__ import annotations

from collections.abc import Iterator

from lsazip._core.codecs.english.block import BlockCoder
from lsazip._core.codecs.english.prior_weights import PriorWeights
from lsazip._core.codecs.english.text import EnglishText
from lsazip._core.codecs.english.vocabulary import PriorVocabulary
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.codec import BLOCK_SIZE

_FIRST_TOKENS = 4096  # that the tables hold before they first grow
_UNLIMITED = 2**32 - 1


def read_whole(data: bytes, vocabulary: PriorVocabulary, causal: bool = False) -> EnglishText:
    """With no limits, since nobody has to decode it."""
    from lsazip._core.encoders.english_reader import read

    if not data:
        return EnglishText(vocabulary, 0)
    text = read(data, vocabulary, len(data), 2 * len(data) + 2, _meter(), causal)
    assert text is not None
    return text


def measuring(
    text: EnglishText, weights: PriorWeights, capacity: int = 0, frozen: bool = False
) -> BlockCoder:
    return BlockCoder(_meter(), weights, text, _UNLIMITED, _UNLIMITED, capacity, frozen)


def causal_costs(text: EnglishText, weights: PriorWeights, adapt: bool) -> memoryview[float]:
    """As `BlockCoder.measure` gives them. The codec sizes its tables by the length of the text,
    but here a token has the same tables however many follow it."""
    return measuring(text, weights, _FIRST_TOKENS, frozen=not adapt).measure()


def _meter() -> BitCoder:
    return BitCoder(None, lambda: None)


def pieces(text: str) -> Iterator[str]:
    """Of at most a block's length, which bounds the memory. They end at a space if they can."""
    start = 0
    while start < len(text):
        end = start + BLOCK_SIZE
        if end < len(text):
            end = max(text.rfind(" ", start + BLOCK_SIZE // 2, end), 0) or end
        yield text[start:end]
        start = end
