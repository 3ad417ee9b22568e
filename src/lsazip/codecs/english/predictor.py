"""`english` as a predictor: the bits that the codec spends on each word of a text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lsazip._core.codecs.english.block import BlockCoder
from lsazip._core.codecs.english.prior_weights import PriorWeights
from lsazip._core.codecs.english.spans import spans
from lsazip._core.codecs.english.text import EnglishText
from lsazip._core.codecs.english.vocabulary import PriorVocabulary
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.codec import BLOCK_SIZE

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def read_whole(data: bytes, vocabulary: PriorVocabulary) -> EnglishText:
    """With no limits, since nobody has to decode it."""
    from lsazip._core.encoders.english_reader import read

    if not data:
        return EnglishText(vocabulary, 0)
    text = read(data, vocabulary, len(data), 2 * len(data) + 2, BitCoder(None, lambda: None))
    assert text is not None
    return text


def measuring(
    data: bytes, weights: PriorWeights, *, ended: bool = False
) -> tuple[BlockCoder, EnglishText]:
    """With `ended`, the end of a paragraph follows the text."""
    coder, text = BitCoder(None, lambda: None), read_whole(data, weights.vocabulary)
    if ended:
        text.end_paragraph()
    return BlockCoder(coder, weights, text, text.n_tokens + text.n_spelled, text.n_strings), text


def pieces(text: str) -> Iterator[str]:
    """Of at most a block's length, which bounds the memory. They end at a space if they can."""
    start = 0
    while start < len(text):
        end = start + BLOCK_SIZE
        if end < len(text):
            end = max(text.rfind(" ", start + BLOCK_SIZE // 2, end), 0) or end
        yield text[start:end]
        start = end


def span_bits(text: str, weights: PriorWeights) -> tuple[ArrayLike, ArrayLike]:
    """Where each gap and token ends, and its bits. An empty gap is part of the next token."""
    import numpy as np

    all_ends, all_bits, start = bytearray(), bytearray(), 0
    for piece in pieces(text):
        block, parsed = measuring(piece.encode("utf-8", "surrogatepass"), weights)
        found = spans(parsed, block.measure(), start)
        ends, bits = np.frombuffer(found[0], np.int64), np.frombuffer(found[1]).copy()
        del block, parsed, found
        empty = np.flatnonzero(ends[::2] == np.append(start, ends[1:-1:2])) * 2
        bits[empty + 1] += bits[empty]
        all_ends += np.delete(ends, empty).data
        all_bits += np.delete(bits, empty).data
        start += len(piece)
    return np.frombuffer(all_ends, np.int64), np.frombuffer(all_bits)
