from numpy import float64, uint8, uint32
from numpy.typing import NDArray

LONGEST: int
N_CODES: int

class Trie:
    longest: int
    n_words: int
    def __init__(
        self,
        levels: list[memoryview],
        sizes: list[int],
        codebooks: memoryview,
        backs_off: bool,
        unknown_bits: float,
    ) -> None: ...
    def score(
        self, ids: NDArray[uint32], bits: NDArray[float64], lengths: NDArray[uint8]
    ) -> None: ...
    def step(self, history: tuple[int, ...], id: int) -> tuple[tuple[int, ...], float]: ...
    def distribution(self, history: tuple[int, ...], out: NDArray[float64]) -> None: ...
