"""The payload that `mix` and the codecs built on it share: a block as words, or else as bytes.

They differ in how they code the words' ids. docs/internals/compression.md has the fields.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from lsazip._core.codecs.mix.byte_model import code_bytes
from lsazip._core.codecs.mix.efforts import FAST, Efforts
from lsazip._core.codecs.words.layout import code_layout
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.codecs.words.spellings import code_spellings
from lsazip._core.codecs.words.streams import code_counts
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder
from lsazip.codecs.codec import Checkpoint
from lsazip.errors import DamagedError

AS_BYTES, AS_WORDS, AS_NOISE = range(3)  # noise is bytes, with the least effort

CodeIds = Callable[[BitCoder, ParsedText], None]
CodeBytes = Callable[[BitCoder, bytes], bytes]  # returns the block. A decoder passes as many zeros


class Limits(NamedTuple):
    """What a block of words may hold. They bound a decoder's memory."""

    size: int
    tokens: int
    types: int  # distinct tokens and gaps

    def memory(self, largest_tables: int) -> int:
        tables = (2 << 20) + min(160 * self.size, largest_tables)
        return tables + 5 * self.size + 9 * self.tokens + 100 * self.types


def code_words(coder: BitCoder, text: ParsedText, efforts: Efforts, code_ids: CodeIds) -> None:
    """Code a text in either direction. A decoder's starts empty."""
    code_counts(coder, text)
    code_ids(coder, text)
    code_spellings(coder, text, efforts.spellings)
    code_layout(coder, text, efforts.layout)


def code_noise(coder: BitCoder, block: bytes) -> bytes:
    return code_bytes(coder, block, FAST.bytes)


def read_payload(
    payload: bytes,
    limits: Limits,
    efforts: Efforts,
    code_ids: CodeIds,
    code_block: CodeBytes,
    checkpoint: Checkpoint,
) -> bytes:
    decoder = Decoder(payload)
    coder = BitCoder(decoder, checkpoint)
    method = coder.code_number(0)
    if method in (AS_BYTES, AS_NOISE):
        block = (code_block if method == AS_BYTES else code_noise)(coder, bytes(limits.size))
    elif method == AS_WORDS:
        text = ParsedText(*limits)
        code_words(coder, text, efforts, code_ids)
        block = text.join()
    else:
        raise DamagedError("a block is damaged: its method is unknown")
    decoder.finish()
    return block
