from numpy import float32, uint32
from numpy.typing import NDArray

from lsazip._core.lookup.word_index import WordIndex

def parse_lines(
    text: bytes, index: WordIndex, rows: NDArray[uint32], values: NDArray[float32]
) -> int: ...
