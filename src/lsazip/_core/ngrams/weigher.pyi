from numpy import float32, uint32
from numpy.typing import NDArray

from lsazip._core.counting.engine import Engine

def count_counts(engine: Engine, ngrams: NDArray[uint32], order: int) -> None: ...

class Weigher:
    pools: bool
    def __init__(self, engine: Engine) -> None: ...
    def __len__(self) -> int: ...
    def weigh(
        self,
        sizes: NDArray[uint32],
        ngrams: NDArray[uint32],
        order: int,
        pooling: bytearray | None,
        weights: NDArray[float32],
        escapes: NDArray[float32],
    ) -> None: ...
