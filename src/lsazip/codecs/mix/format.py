"""The payload that `mix` and the codecs built on it share: a block as words, or else as bytes.

docs/internals/compression.md lists its fields.
"""

from __future__ import annotations

from typing import NamedTuple

from lsazip._core.codecs.mix.byte_model import code_bytes
from lsazip._core.codecs.mix.efforts import FAST, Efforts
from lsazip._core.codecs.mix.token_model import code_tokens
from lsazip._core.codecs.words.layout import code_layout
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.codecs.words.spellings import code_spellings
from lsazip._core.codecs.words.streams import code_counts
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder
from lsazip.codecs.codec import Checkpoint
from lsazip.errors import DamagedError

AS_BYTES, AS_WORDS, AS_NOISE = range(3)  # noise is coded as bytes, with the least effort


class WordLimits(NamedTuple):
    """What a block of words may hold. They bound a decoder's memory."""

    size: int
    tokens: int
    types: int  # distinct tokens and gaps

    def memory(self, largest_tables: int) -> int:
        tables = (2 << 20) + min(160 * self.size, largest_tables)
        return tables + 5 * self.size + 9 * self.tokens + 100 * self.types


class MixFormat:
    """Each `code_` method works in both directions. A subclass replaces the models it needs to."""

    def __init__(self, efforts: Efforts) -> None:
        self.efforts = efforts

    def limits(self, size: int) -> WordLimits:
        return WordLimits(size, size // 2, min(size, size // 32 + 8192))

    def code_ids(self, coder: BitCoder, text: ParsedText) -> None:
        code_tokens(coder, text, self.efforts.tokens)

    def code_words(self, coder: BitCoder, text: ParsedText) -> None:
        """A decoder passes an empty text, which this fills in."""
        code_counts(coder, text)
        self.code_ids(coder, text)
        code_spellings(coder, text, self.efforts.spellings)
        code_layout(coder, text, self.efforts.layout)

    def code_bytes(self, coder: BitCoder, block: bytes) -> bytes:
        """Return the block. A decoder passes as many zeros as it has bytes."""
        return code_bytes(coder, block, self.efforts.bytes)

    def code_noise(self, coder: BitCoder, block: bytes) -> bytes:
        return code_bytes(coder, block, FAST.bytes)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        decoder = Decoder(payload)
        coder = BitCoder(decoder, checkpoint)
        method = coder.code_number(0)
        if method == AS_BYTES:
            block = self.code_bytes(coder, bytes(size))
        elif method == AS_NOISE:
            block = self.code_noise(coder, bytes(size))
        elif method == AS_WORDS:
            text = ParsedText(*self.limits(size))
            self.code_words(coder, text)
            block = text.join()
        else:
            raise DamagedError("a block is damaged: its method is unknown")
        decoder.finish()
        return block
