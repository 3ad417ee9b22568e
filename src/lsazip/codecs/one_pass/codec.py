"""The codec `one-pass`, which has no choices to make and so no separate encoder.

A block can go on with the model of the block before it, which is what a flush needs.
"""

from __future__ import annotations

from array import array
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from lsazip._core.codecs.one_pass.pieces import PieceCoder
from lsazip._core.codecs.one_pass.tables import FIELDS, LINE_BYTES, DictionaryTables, first_weights
from lsazip.codecs.codec import Checkpoint, Codec

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.priors.prior import Prior

DICTIONARY, VERSION = "dictionary", 1  # the kind of prior that this codec starts from
ITEM_CODES = "HBhHBI"  # of the arrays, in order

# A run's own memory. Without a dictionary it fits a core's cache, which matters more than size.
TABLE_SIZE = 1 << 20
INDEX_SIZE = 1 << 18
ROOM_BESIDE_DICTIONARY = 3


class DictionaryArrays(NamedTuple):
    """The model's tables, as a dictionary stores it."""

    frequencies: Buffer
    schema: Buffer
    weights: Buffer
    table: Buffer
    text: Buffer
    text_index: Buffer

    @classmethod
    def of(cls, prior: Prior) -> DictionaryArrays:
        from lsazip.priors.prior import Kind

        prior.of_kind(Kind(DICTIONARY, VERSION))
        arrays = cls(*map(prior.array, cls._fields, ITEM_CODES))
        try:
            DictionaryTables(*arrays)
        except ValueError as error:
            raise prior.damaged(str(error)) from None
        return arrays


def pack_schema(separators: bytes, parents: list[tuple[int, int]], ending: int = 0) -> bytes:
    """Up to two separators, and two earlier fields for each. Later ones get their neighbours."""
    neighbours = [(max(field - 1, 0), max(field - 2, 0)) for field in range(len(parents), FIELDS)]
    head = b"\1" + (separators * 2)[:2] if separators else bytes(3)
    return bytes([ending]) + head + b"".join(map(bytes, parents + neighbours))


@cache
def blank() -> DictionaryArrays:
    """Knows only that text is mostly letters and digits, and that fields end in commas or tabs."""
    frequencies = array("H", [0]) * 256
    for alike, frequency in (
        (range(32, 127), 20),
        (b"bcdfghjklmpquvwxyz", 120),
        (b'taoinsr123456789.,:-/"\n', 400),
        (b" 0e", 1000),
    ):
        for byte in alike:
            frequencies[byte] = frequency
    table = array("H", bytes(LINE_BYTES))
    return DictionaryArrays(
        frequencies, pack_schema(b",\t", []), first_weights(), table, b"\n", array("I", [0])
    )


class OnePass(Codec):
    largest_block = 4 << 20  # also of a run's pieces together

    def __init__(self, name: str, arrays: DictionaryArrays | None = None) -> None:
        super().__init__(name)
        self._arrays = arrays or blank()
        self._room = ROOM_BESIDE_DICTIONARY if arrays else 1

    def with_prior(self, prior: Prior) -> Codec:
        return (
            OnePass(self.name, DictionaryArrays.of(prior))
            if prior.kind.name == DICTIONARY
            else self
        )

    def memory(self, size: int) -> int:
        known = sum(memoryview(part).nbytes for part in self._arrays)
        return known + 2 * self._room * (TABLE_SIZE + INDEX_SIZE) + self.largest_block + 6 * size

    def start(self) -> PieceCoder:
        """A model for pieces that are coded, and decoded, one after another."""
        known = DictionaryTables(*self._arrays)
        known.grow(self._room * TABLE_SIZE, self._room * INDEX_SIZE, self.largest_block)
        return PieceCoder(known)

    def encode(self, block: bytes, checkpoint: Checkpoint) -> bytes:
        return self.start().encode(block, checkpoint)

    def decode(self, payload: bytes, size: int, checkpoint: Checkpoint) -> bytes:
        return self.start().decode(payload, size, checkpoint)
