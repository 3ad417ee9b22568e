from numpy import int64, uint8, uint32
from numpy.typing import NDArray

from lsazip._core.ngrams.weigher import Weigher

class PoolingFitter:
    def __init__(self, n_tokens: int, longest: int, bands: NDArray[uint8]) -> None: ...
    def observe(
        self, weigher: Weigher, order: int, ngrams: NDArray[uint32], occurrences: NDArray[int64]
    ) -> None: ...
    def learn(self) -> bytearray: ...
