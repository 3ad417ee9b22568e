from numpy import float32, uint8, uint32, uint64
from numpy.typing import NDArray

from lsazip._core.lookup.trie import Trie

DENSE: int

class LevelPacker:
    size: int
    n_ngrams: int
    def __init__(
        self, n_words: int, is_first: bool, next_size: int | None, quantized: bool, crowding: int
    ) -> None: ...
    @property
    def slot_bytes(self) -> int: ...
    def pack(
        self,
        sizes: NDArray[uint32],
        words: NDArray[uint32],
        weights: NDArray[uint8],
        escapes: NDArray[uint8],
        widths: NDArray[uint32],
        widths_out: NDArray[uint32],
    ) -> bytes: ...
    def end(self) -> bytes: ...

class LevelUnpacker:
    def __init__(self, trie: Trie, length: int) -> None: ...
    def unpack(
        self, keys: NDArray[uint64], weights: NDArray[float32], escapes: NDArray[float32]
    ) -> int: ...
