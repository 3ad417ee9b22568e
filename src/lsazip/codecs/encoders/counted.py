"""A count-based codec codes as words all that it can, since its model is what was asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.encoders.words import PayloadWriter, is_incompressible
from lsazip.predictors.frozen.block_tokens import pack_tokens
from lsazip.varint import pack_varint

if TYPE_CHECKING:
    from lsazip.codecs.counted import Counted


def encode(codec: Counted, block: bytes, checkpoint: Checkpoint) -> bytes | None:
    if is_incompressible(block):
        return None
    writer = PayloadWriter(codec.efforts, checkpoint)
    text = writer.split(block, codec.limits(len(block)))
    if text is None:
        return pack_varint(0) + writer.write_bytes(block, codec.code_bytes)
    ids = pack_tokens(text.token_ids(), codec.settings, checkpoint)
    return pack_varint(len(ids)) + ids + writer.write_words(text, lambda _coder, _text: None)
