import numpy as np
from numpy.typing import NDArray

def format_lines(
    pieces: tuple[bytes, ...],
    position: int,
    offsets: NDArray[np.int64],
    cells: list[bytes],
    cell_of: NDArray[np.int64],
    new: NDArray[np.uint8],
    bits: NDArray[np.float64],
) -> bytes: ...
