"""The codec: a block as tokens of the prior, if it is mostly prose that the prior knows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lsazip.codecs.codec import Checkpoint, Codec, Offer, Specialist
from lsazip.codecs.english.format import PRIOR, SHIPPED, EnglishLimits
from lsazip.errors import DamagedError

if TYPE_CHECKING:
    from lsazip._core.codecs.english.prior_weights import PriorWeights
    from lsazip.priors.prior import Prior


class English(Specialist):
    """With `eager`, it takes any block within its limits, and does not ask whether it is prose."""

    effort = "full"
    n_features = 32  # of its shipped prior, which is not loaded just to reckon memory

    def __init__(self, name: str, own: PriorWeights | None = None, *, eager: bool = False) -> None:
        super().__init__(name)
        self._own, self.eager = own, eager

    @property
    def weights(self) -> PriorWeights:
        """Only now is the shipped prior loaded, which most other data never needs."""
        from lsazip.codecs.english.prior import shipped_weights

        return self._own or shipped_weights(self.effort)

    def with_prior(self, prior: Prior) -> English:
        from lsazip.codecs.english.prior import weights_of

        if prior.kind.name != PRIOR:
            return self
        return type(self)(self.name, weights_of(prior), eager=self.eager)

    def ships(self, prior: Prior) -> bool:
        return prior.name == SHIPPED[self.effort][1]

    def as_chosen(self) -> tuple[Codec, ...]:
        return type(self)(self.name, self._own, eager=True), self.without_prior()

    def without_prior(self) -> Codec:
        """The codec of the same effort that needs no prior."""
        from lsazip.codecs.mix.codec import MixCodec

        return MixCodec("mix")

    def memory(self, size: int) -> int:
        limits = EnglishLimits.of(size)
        n_features = self._own.n_features if self._own else self.n_features
        depth = 1 if n_features == English.n_features else 5
        tables = (12 << 20) + depth * min(150 * size, 36 << 20)
        nodes = min(limits) + min(4 * limits.steps, 1 << 16)
        coding = tables + 12 * limits.steps + 4 * (n_features + 30) * nodes
        return 3 * size + max(coding, 28 * limits.steps + 100 * nodes)  # the latter is to read it

    def offer(self, block: bytes, checkpoint: Checkpoint) -> Offer | None:
        from lsazip.codecs.english.encoder import offer, write

        if not self.eager:
            return offer(lambda: self.weights, self.effort, block, checkpoint)
        payload = write(self.weights, block, len(block), checkpoint)
        return None if payload is None else Offer(payload)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        block = self.decode_within(payload, size, checkpoint)
        if len(block) != size:
            raise DamagedError("the block is damaged: its text is shorter than it declares")
        return block

    def decode_within(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        """A block of at most `size` bytes, that was written under the limits for that size."""
        from lsazip._core.codecs.english.block import read_block

        return read_block(payload, self.weights, size, *EnglishLimits.of(size), checkpoint)


class BestEnglish(English):
    """The same codec under a wider prior, which brings more contexts and a second layer."""

    effort = "best"
    n_features = 96
    unbeaten_from = 1 << 16

    def without_prior(self) -> Codec:
        from lsazip.codecs.deep.codec import DeepCodec

        return DeepCodec("deep")
