"""Chooses whether `mix` codes a block as words, as bytes or as noise, and writes the payload."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from lsazip._core.codecs.mix.efforts import FAST
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.encoders.huffman_plan import HuffmanPlan
from lsazip._core.encoders.lexer import parse
from lsazip._core.encoders.phrase_finder import grow_phrases
from lsazip._core.encoders.phrase_trie import PhraseTrie
from lsazip._core.encoders.randomness import looks_random
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.mix.format import AS_BYTES, AS_NOISE, AS_WORDS, MixFormat, WordLimits
from lsazip.codecs.sampling import spread

_Content = TypeVar("_Content", bytes, ParsedText)

LEAST_FOR_WORDS = 12_000
MOST_SPELLED_SHARE = 0.4
SPELLED_ALLOWANCE = 30_000  # any text starts with mostly new words
LEAST_NOISE_VALUES = 20
MOST_CONTROL_SHARE = 0.02
CONTROLS = bytes(range(1, 8)) + bytes(range(14, 27))  # not NUL, which pads text in a tar file

LEAST_FOR_PHRASES, LEAST_IF_FAST = 300_000, 50_000  # a shorter block does not repay their spelling
N_ROUNDS = 8  # in which a phrase can double from one byte to the longest token
PIECE = 1024  # bytes
SAMPLE_SHARE, LEAST_SAMPLE, MOST_SAMPLE = 1 / 16, 16_000, 400_000
LEAST_JOINED = 0.2  # of the tokens, in the first round. With fewer, phrases lose what they gain
LEAST_GROWTH = 0.04  # likewise, for there to be another round


def encode(format: MixFormat, block: bytes, checkpoint: Checkpoint) -> bytes | None:
    if is_incompressible(block):
        return None
    if is_noise(block):
        return write(AS_NOISE, format.code_noise, block, checkpoint)
    if len(block) >= LEAST_FOR_WORDS and not looks_binary(block):
        phrases = find_phrases(block, format.efforts is FAST, checkpoint)
        text = split_words(block, format.limits(len(block)), checkpoint, phrases)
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


def find_phrases(block: bytes, is_fast: bool, checkpoint: Checkpoint) -> PhraseTrie | None:
    """Runs of tokens, such as `<td class="`, that are better as one.

    A phrase takes one step of the model where its tokens took many, and lets a context of two
    tokens see further back. Each round joins pairs on a new sample, so phrases double in length.
    """
    if len(block) < (LEAST_IF_FAST if is_fast else LEAST_FOR_PHRASES):
        return None
    least_score = 3 if is_fast else 7  # more contexts find more by themselves
    size = min(max(int(SAMPLE_SHARE * len(block)), LEAST_SAMPLE), MOST_SAMPLE)
    phrases: list[bytes] = []
    trie = None
    for n_rounds in range(N_ROUNDS):
        sample = spread(block, size, PIECE, phase=n_rounds * 0.382 % 1)
        text = ParsedText(len(sample), len(sample), len(sample) + 1)
        parse(sample, text, BitCoder(None, checkpoint), trie)
        if not trie and _is_numbers(sample, text.n_tokens):
            break
        phrases, n_joined = grow_phrases(sample, text, phrases, least_score)
        if n_joined < (LEAST_GROWTH if trie else LEAST_JOINED) * text.n_tokens:
            break
        trie = PhraseTrie(phrases)
    return trie


def _is_numbers(sample: bytes, n_tokens: int) -> bool:
    """Whether it has too many tokens for words, for all its digits. Bytes do better on those."""
    n_digits = len(sample) - len(sample.translate(None, b"0123456789"))
    return 2 * n_tokens > len(sample) and 4 * n_digits > n_tokens


def split_words(
    block: bytes, limits: WordLimits, checkpoint: Checkpoint, phrases: PhraseTrie | None = None
) -> ParsedText | None:
    """The block as words, unless they would pass a limit."""
    text = ParsedText(*limits)
    return text if parse(block, text, BitCoder(None, checkpoint), phrases) else None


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
