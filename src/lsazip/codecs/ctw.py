"""The codec `ctw`: a block's bytes, one after another, under context-tree weighting."""

from __future__ import annotations

from array import array

from lsazip._core.ctw.context_trees import ContextTrees
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint, Codec

_BYTES_PER_ORDER = 300  # for each byte, if each opens a new context of every order


class CtwCodec(Codec):
    def __init__(self, name: str, order: int, beta: float) -> None:
        super().__init__(name)
        self._order, self._beta = order, beta
        self.largest_block = BLOCK_SIZE // (1 + order)

    def memory(self, size: int) -> int:
        return (1 << 20) + size * (32 + _BYTES_PER_ORDER * self._order)

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes:
        encoder = Encoder()
        self._trees().code(encoder, array("I", iter(block)), checkpoint)
        return encoder.finish()

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        decoder, ids = Decoder(payload), array("I", [0]) * size
        self._trees().code(decoder, ids, checkpoint)
        decoder.finish()
        return bytes(iter(ids))

    def _trees(self) -> ContextTrees:
        return ContextTrees(256, self._order, self._beta)
