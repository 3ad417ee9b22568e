from numpy import uint32
from numpy.typing import NDArray

class SortedWindows:
    count: int
    def __init__(
        self, ids: NDArray[uint32], count: int, step: int, length: int, n_words: int
    ) -> None: ...
    def rows(self, start: int, out: NDArray[uint32]) -> None: ...
