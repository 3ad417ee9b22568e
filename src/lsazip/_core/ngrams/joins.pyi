from numpy import float32, uint32
from numpy.typing import NDArray

def gather_part(
    part: NDArray[float32], first: int, places: NDArray[uint32], out: NDArray[float32]
) -> None: ...
def scatter_part(
    part: NDArray[float32],
    first: int,
    places: NDArray[uint32],
    values: NDArray[float32],
    adds: bool,
) -> None: ...
def find_in_part(
    starts: NDArray[uint32],
    level_words: NDArray[uint32],
    first_context: int,
    first: int,
    n_words: int,
    contexts: NDArray[uint32],
    words: NDArray[uint32],
    out: NDArray[uint32],
) -> None: ...
