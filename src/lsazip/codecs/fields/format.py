"""The payload of `fields`, which docs/internals/fields.md describes."""

from __future__ import annotations

from typing import NamedTuple

from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder
from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.errors import DamagedError
from lsazip.varint import unpack_varint

SWAP_LINE_ENDS = bytes.maketrans(b"\r\n", b"\n\r")
SWAPPED = b"\x80\0"  # starts a payload whose block had them swapped. No packed varint starts so


class FieldsFormat(NamedTuple):
    word_model: Codec  # codes the prose
    is_deep: bool = False  # whether words may be spelled with the model of `deep`

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        from lsazip._core.codecs.fields.records import read_records

        prose, is_swapped = b"", payload.startswith(SWAPPED)
        prose_size, start = unpack_varint(payload, len(SWAPPED) * is_swapped)
        if prose_size > size:
            raise DamagedError("a block is damaged: its prose is longer than itself")
        if prose_size:
            length, start = unpack_varint(payload, start)
            prose = self.word_model.decode(payload[start : start + length], prose_size, checkpoint)
            start += length
        decoder = Decoder(payload[start:])
        block = read_records(BitCoder(decoder, checkpoint), size, prose, self.is_deep)
        decoder.finish()
        return block.translate(SWAP_LINE_ENDS) if is_swapped else block
