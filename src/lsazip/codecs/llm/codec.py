"""The codec. Its model is loaded, or even downloaded, only when a block needs it."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from lsazip.codecs.codec import Checkpoint, Codec
from lsazip.errors import DamagedError

if TYPE_CHECKING:
    from lsazip.codecs.llm.format import Transformer
    from lsazip.priors.prior import Prior

TRANSFORMER = "transformer"  # the kind of stored file that this codec starts from


class LlmCodec(Codec):
    largest_block = 1 << 20
    is_slow = True

    def __init__(self, name: str, own: Transformer | None = None) -> None:
        super().__init__(name)
        self._own = own

    @property
    def model(self) -> Transformer:
        from lsazip.codecs.llm.pinned import pinned_model

        return self._own or pinned_model()

    def with_prior(self, prior: Prior) -> LlmCodec:
        if prior.kind.name != TRANSFORMER:
            return self
        from lsazip.codecs.llm.format import Transformer

        return LlmCodec(self.name, Transformer(prior))

    def ships(self, prior: Prior) -> bool:
        from lsazip.codecs.llm.pinned import PRIOR_NAME

        return prior.name == PRIOR_NAME

    def memory(self, size: int) -> int:
        from lsazip.codecs.llm.format import working_memory
        from lsazip.codecs.llm.pinned import PRIOR_BYTES, SHAPE

        if self._own is None:
            return PRIOR_BYTES + working_memory(SHAPE, size)
        held = sum(array.nbytes for array in self._own.prior.arrays.values())
        return held + working_memory(self._own.weights.shape, size)

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        return self.encode_within(block, len(block), checkpoint)

    def encode_below(self, block: bytes, to_beat: int, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.llm.choices import is_noise

        if is_noise(block, to_beat):
            return None
        return self.encode_within(block, len(block), checkpoint, to_beat)

    def encode_within(
        self, block: bytes, size: int, checkpoint: Checkpoint, to_beat: int = sys.maxsize
    ) -> bytes | None:
        """Under the limits for a block of `size` bytes."""
        from lsazip.codecs.llm.choices import is_binary
        from lsazip.codecs.llm.encoder import write_block

        if is_binary(block):
            return None
        return write_block(block, self.model, size, min(to_beat, len(block)), checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        block = self.decode_within(payload, size, checkpoint)
        if len(block) != size:
            raise DamagedError("a block is damaged: its text is not as long as it declares")
        return block

    def decode_within(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        from lsazip.codecs.llm.format import read_block

        return read_block(payload, self.model, size, checkpoint)
