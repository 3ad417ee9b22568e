"""The codec `composite`, at its three efforts."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING

from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint, Codec, Offer, Specialist
from lsazip.codecs.composite.format import (
    CompositeFormat,
    NodeMethod,
    largest_node,
    largest_total,
    unpack_tree,
)
from lsazip.codecs.english.codec import BestEnglish, English
from lsazip.codecs.fields.codec import BestFields, FastFields, Fields
from lsazip.codecs.mix.codec import FastMixCodec, MixCodec

if TYPE_CHECKING:
    from lsazip.priors.prior import Prior

SEQUENCE_TABLES = 6 << 20  # the most by which those of a short block pass its members'


class Composite(Specialist):
    """It declines a block that one of its members can take as it stands."""

    is_full = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.format = CompositeFormat(self.members(), self.is_full)

    def members(self) -> dict[int, Codec]:
        return {
            NodeMethod.FIELDS: Fields("fields"),
            NodeMethod.ENGLISH: English("english"),
            NodeMethod.WORDS: MixCodec("mix"),
        }

    def with_prior(self, prior: Prior) -> Composite:
        members = {method: codec.with_prior(prior) for method, codec in self.format.members.items()}
        if members == self.format.members:
            return self
        changed = copy(self)
        changed.format = self.format._replace(members=members, has_own_prior=True)
        return changed

    def as_chosen(self) -> tuple[Codec, ...]:
        return self, *self.format.members.values()

    def memory(self, size: int) -> int:
        leaf = min(largest_node(size), BLOCK_SIZE)
        members = self.format.members.values()
        return SEQUENCE_TABLES + largest_total(size) + max(codec.memory(leaf) for codec in members)

    def offer(self, block: bytes, checkpoint: Checkpoint) -> Offer | None:
        from lsazip.codecs.composite.encoder.tree import offer

        return offer(self.format, block, checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        return self.format.decode(unpack_tree(payload, size), checkpoint)


class FastComposite(Composite):
    is_full = False

    def members(self) -> dict[int, Codec]:
        return {
            NodeMethod.FIELDS: FastFields("fields:effort=fast"),
            NodeMethod.WORDS: FastMixCodec("mix:effort=fast"),
        }


class BestComposite(Composite):
    def members(self) -> dict[int, Codec]:
        from lsazip.codecs.deep.codec import DeepCodec

        return {
            NodeMethod.FIELDS: BestFields("fields:effort=best"),
            NodeMethod.ENGLISH: BestEnglish("english:effort=best"),
            NodeMethod.WORDS: DeepCodec("deep"),
        }
