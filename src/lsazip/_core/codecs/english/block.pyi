from collections.abc import Callable

from lsazip._core.codecs.english.prior_weights import PriorWeights
from lsazip._core.codecs.english.text import EnglishText
from lsazip._core.mixing.bit_coder import BitCoder

class BlockCoder:
    def __init__(
        self,
        coder: BitCoder,
        weights: PriorWeights,
        text: EnglishText,
        most_steps: int,
        most_strings: int,
        capacity: int = 0,
        frozen: bool = False,
    ) -> None: ...
    def write(self) -> bytes: ...
    def measure(self) -> memoryview[float]: ...
    def measure_tokens(self, count: int) -> memoryview[float]: ...
    def measure_bounds(self, mean: float, cap: float) -> memoryview[float]: ...
    def next_chances(self) -> list[float]: ...
    def learnt(self) -> tuple[bytes, bytes, bytes]: ...

def read_block(
    payload: bytes,
    weights: PriorWeights,
    most_bytes: int,
    most_steps: int,
    most_strings: int,
    checkpoint: Callable[[], None],
) -> bytes: ...
