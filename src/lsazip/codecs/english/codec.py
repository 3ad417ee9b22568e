"""The codec: a block as tokens of the prior, if it is mostly prose that the prior knows."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from lsazip.codecs import table
from lsazip.codecs.codec import Checkpoint, Codec, Offer, Specialist
from lsazip.errors import DamagedError

if TYPE_CHECKING:
    from lsazip._core.codecs.english.knowledge import Knowledge
    from lsazip.priors.prior import Prior

PRIOR = "prior"  # the kind of stored file that this codec starts from
# By effort: a file, and the name of the prior in it. Archives depend on these, for ever.
SHIPPED = {
    "full": ("english.bin", "578dfad79b4e1bc211d461ed34d541d2"),
    "best": ("english-best.bin", "8a0e518e9dad56562963c943b642bc90"),
}


class Limits(NamedTuple):
    """What a block may hold. They bound a decoder's time and memory."""

    steps: int  # of the networks: tokens, and the letters and ends of the strings
    strings: int  # own words and gaps

    @classmethod
    def of(cls, size: int) -> Limits:
        return cls(size // 2 + 256, size // 32 + 8192)


class English(Specialist):
    """With `eager`, it takes any block within its limits, and does not ask whether it is prose."""

    effort = "full"
    fallback = "mix"  # the codec of the same effort that needs no prior
    n_features = 32  # of its shipped prior, which is not loaded just to reckon memory

    def __init__(self, name: str, own: Knowledge | None = None, *, eager: bool = False) -> None:
        super().__init__(name)
        self._own, self.eager = own, eager

    @property
    def knowledge(self) -> Knowledge:
        """Only now is the shipped prior loaded, which most other data never needs."""
        from lsazip.codecs.english.prior import shipped_knowledge

        return self._own or shipped_knowledge(self.effort)

    def with_prior(self, prior: Prior) -> English:
        from lsazip.codecs.english.prior import knowledge_of

        if prior.kind.name != PRIOR:
            return self
        return type(self)(self.name, knowledge_of(prior), eager=self.eager)

    def ships(self, prior: Prior) -> bool:
        return prior.name == SHIPPED[self.effort][1]

    def as_chosen(self) -> tuple[Codec, ...]:
        return type(self)(self.name, self._own, eager=True), table.listed(self.fallback)

    def memory(self, size: int) -> int:
        limits = Limits.of(size)
        n_features = self._own.n_features if self._own else self.n_features
        depth = 1 if n_features == English.n_features else 5
        tables = (12 << 20) + depth * min(150 * size, 36 << 20)
        nodes = min(limits) + min(4 * limits.steps, 1 << 16)
        coding = tables + 12 * limits.steps + 4 * (n_features + 30) * nodes
        return 3 * size + max(coding, 28 * limits.steps + 100 * nodes)  # the latter is to read it

    def offer(self, block: bytes, checkpoint: Checkpoint) -> Offer | None:
        from lsazip.codecs.encoders.english import offer

        return offer(self, block, checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        block = self.decode_within(payload, size, checkpoint)
        if len(block) != size:
            raise DamagedError("the block is damaged: its text is shorter than it declares")
        return block

    def decode_within(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        """A block of at most `size` bytes, that was written under the limits for that size."""
        from lsazip._core.codecs.english.block import read_block

        return read_block(payload, self.knowledge, size, *Limits.of(size), checkpoint)


class BestEnglish(English):
    """The same codec under a wider prior, which brings more contexts and a second layer."""

    effort, fallback = "best", "deep"
    n_features = 96
