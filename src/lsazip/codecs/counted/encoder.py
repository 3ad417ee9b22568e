"""A count-based codec codes as words all that it can, since its model is what was asked for."""

from __future__ import annotations

from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.counted.format import CountingFormat
from lsazip.codecs.mix.encoder import is_incompressible, split_words, write
from lsazip.codecs.mix.format import AS_BYTES, AS_WORDS
from lsazip.predictors.frozen.block_tokens import pack_tokens
from lsazip.predictors.settings import Settings
from lsazip.varint import pack_varint


def encode(
    format: CountingFormat, settings: Settings, block: bytes, checkpoint: Checkpoint
) -> bytes | None:
    if is_incompressible(block):
        return None
    text = split_words(block, format.limits(len(block)), checkpoint)
    if text is None:
        return pack_varint(0) + write(AS_BYTES, format.code_bytes, block, checkpoint)
    ids = pack_tokens(text.token_ids(), settings, checkpoint)
    return pack_varint(len(ids)) + ids + write(AS_WORDS, format.code_words, text, checkpoint)
