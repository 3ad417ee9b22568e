from numpy import uint8, uint32
from numpy.typing import NDArray

class Packer:
    size: int
    n_ngrams: int
    def __init__(
        self, n_words: int, is_first: bool, next_size: int | None, quantized: bool
    ) -> None: ...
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
