from numpy import int64, uint32, uint64
from numpy.typing import NDArray
from typing_extensions import Buffer

BOUNDARY: int
UNKNOWN_WORD: int

class WordIndex:
    def __init__(self, slots: Buffer, seed: int, n_words: int) -> None: ...
    def id(self, word: str) -> int: ...

def add_words(
    slots: NDArray[uint64],
    seed: int,
    spellings: bytes,
    starts: NDArray[int64],
    ends: NDArray[int64],
    ids: NDArray[uint32],
) -> None: ...
