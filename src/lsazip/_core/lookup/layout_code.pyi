import numpy as np
from numpy.typing import NDArray

def refund(n_tokens: float, n_unseen: float, spent: float, shared_bits: float) -> float: ...
def price_layout(
    spacing: NDArray[np.float32],
    lowercase: bool,
    words: list[bytes],
    clings: NDArray[np.uint8],
    gaps: list[bytes],
    spelled_gaps: NDArray[np.float64],
    ids: NDArray[np.uint32],
    gap_of: NDArray[np.uint32],
    cases: NDArray[np.uint8],
    has_space: NDArray[np.uint8],
    bits: NDArray[np.float64],
) -> None: ...
