from numpy import float64
from numpy.typing import NDArray

LONGEST: int
N_CODES: int

class Trie:
    unknown_bits: float
    backs_off: bool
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
    def score(self, ids: object, bits: object, lengths: object) -> None: ...
    def step(self, history: tuple[int, ...], id: int) -> tuple[tuple[int, ...], float]: ...
    def distribution(self, history: tuple[int, ...], out: NDArray[float64]) -> None: ...
