"""The codec for a count-based model. Its payload starts with the length of the ids' stream."""

from __future__ import annotations

from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.codecs.words.streams import set_tokens
from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint
from lsazip.codecs.counted.format import CountingFormat
from lsazip.codecs.mix.codec import MixCodec
from lsazip.predictors.frozen.block_tokens import memory_per_token, unpack_tokens
from lsazip.predictors.settings import Settings
from lsazip.varint import unpack_varint


class CountingCodec(MixCodec):
    format = CountingFormat()

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name)
        self.settings = settings
        # A token may add to a table of each order, so this keeps one bound on memory for all.
        self.largest_block = BLOCK_SIZE // (1 + settings.order)

    def memory(self, size: int) -> int:
        return super().memory(size) + memory_per_token(self.settings) * size

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.counted.encoder import encode

        return encode(self.format, self.settings, block, checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        length, start = unpack_varint(payload, 0)
        ids, rest = payload[start : start + length], payload[start + length :]

        def read_ids(text: ParsedText) -> None:
            set_tokens(text, unpack_tokens(ids, text.n_tokens, self.settings, checkpoint))

        return CountingFormat(read_ids).decode(rest, size, checkpoint)
