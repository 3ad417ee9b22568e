from numpy import float64
from numpy.typing import NDArray

def format_rows(
    values: NDArray[float64],
    columns: list[tuple[bytes, int, int, list[bytes] | None]],
    end: bytes,
    infinite: bytes,
) -> bytes: ...
