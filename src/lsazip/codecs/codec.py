"""What every codec offers. The container knows no more of one than this."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from lsazip.priors.prior import Prior

Checkpoint = Callable[[], None]  # called many times a second in long work; it raises to cancel

BLOCK_SIZE = 10 << 20


class Offer(NamedTuple):
    payload: bytes
    is_final: bool = True  # if not, the level's later codecs try the block too


class Codec(ABC):
    """Turns a block of bytes into a payload and back. It holds no state, so threads share it.

    `name` stands for one way of decoding, for ever, and `largest_block` never shrinks.
    """

    largest_block = BLOCK_SIZE
    # A slow codec takes minutes for a block. It gets one at a time, on the caller's thread, and
    # finds the threads that it may use, and where to report progress, in `system.allowance`.
    is_slow = False
    is_quick = False  # so much quicker than one-pass that it takes all but the shortest flushes
    # If it takes a block of this size or more, the codecs of a quicker level need not try it too.
    unbeaten_from = BLOCK_SIZE + 1

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<codec {self.name}>"

    def with_prior(self, prior: Prior) -> Codec:
        """This codec, starting from a user's prior. Itself, if it has no use for that kind."""
        return self

    def ships(self, prior: Prior) -> bool:
        """Whether `prior` is the one that this codec starts from anyway."""
        return False

    def as_chosen(self) -> tuple[Codec, ...]:
        """The codecs for a user who names this one. A specialist adds one for what it declines."""
        return (self,)

    @abstractmethod
    def memory(self, size: int) -> int:
        """An upper bound on the working memory for a block of `size` bytes, either way."""

    @abstractmethod
    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        """The payload for 1 to `largest_block` bytes, or None if they do not suit this codec."""

    def offer(self, block: bytes, checkpoint: Checkpoint) -> Offer | None:
        """As `encode`, for a level."""
        payload = self.encode(block, checkpoint)
        return None if payload is None else Offer(payload)

    def encode_below(self, block: bytes, to_beat: int, checkpoint: Checkpoint) -> bytes | None:
        """As `encode`, but None unless it is shorter than `to_beat`, so it may give up early."""
        payload = self.encode(block, checkpoint)
        return payload if payload is not None and len(payload) < to_beat else None

    @abstractmethod
    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        """The block of `size` bytes, from 1 to `largest_block`.

        Any other payload gives DamagedError or wrong bytes, in time and memory bounded by `size`.
        """


class RunModel(Protocol):
    """Codes pieces one after another, each with all that the earlier ones taught it."""

    def learn(self, piece: bytes, checkpoint: Checkpoint, /) -> object: ...

    def encode(self, piece: bytes, checkpoint: Checkpoint, /) -> bytes: ...

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint, /) -> bytes: ...


class Continuing(Protocol):
    """A codec whose model can go on after a flush."""

    def start(self) -> RunModel: ...


class Specialist(Codec):
    """A codec for one kind of data, which may doubt that its payload is the shortest."""

    @abstractmethod
    def offer(self, block: bytes, checkpoint: Checkpoint) -> Offer | None:
        """None if the block is not of its kind."""

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes | None:
        offer = self.offer(block, checkpoint)
        return offer.payload if offer else None


def first_taker(
    codecs: Iterable[Codec], block: bytes, checkpoint: Checkpoint
) -> tuple[Codec, bytes] | None:
    """The shortest of the offers up to the first final one. None if none shrinks the block."""
    found, to_beat = None, len(block)
    for codec in codecs if block else ():
        offer = codec.offer(block, checkpoint)
        if offer and len(offer.payload) < to_beat:
            found, to_beat = (codec, offer.payload), len(offer.payload)
            if offer.is_final:
                break
    return found
