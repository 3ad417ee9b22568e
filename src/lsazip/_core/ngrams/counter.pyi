from numpy import uint32
from numpy.typing import NDArray

from lsazip._core.counting.rule import CountRule

HELD_OUT: int
PRUNED: int

class NgramCounter:
    def __init__(self, n_words: int, thresholds: list[int], rule: CountRule) -> None: ...
    def count(self, rows: NDArray[uint32], last: bool) -> list[tuple[bytes, bytes]]: ...
