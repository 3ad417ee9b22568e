"""The payload of `mix` without its token ids, which come before it in a stream of their own."""

from __future__ import annotations

from collections.abc import Callable

from lsazip._core.codecs.mix.efforts import FULL
from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.codec import BLOCK_SIZE
from lsazip.codecs.mix.format import MixFormat, WordLimits


class CountingFormat(MixFormat):
    """A decoder passes `read_ids`, which fills in a text's ids once their number is known."""

    def __init__(self, read_ids: Callable[[ParsedText], None] | None = None) -> None:
        super().__init__(FULL)
        self._read_ids = read_ids

    def limits(self, size: int) -> WordLimits:
        return WordLimits(size, size, min(size, BLOCK_SIZE // 8))

    def code_ids(self, coder: BitCoder, text: ParsedText) -> None:
        if self._read_ids:
            self._read_ids(text)
