from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

class WordTable:
    def __len__(self) -> int: ...
    def copy(self) -> WordTable: ...
    def spelling(self, id: int) -> str: ...
    def encoded(self, ids: NDArray[np.uint32], prefix: bytes) -> list[bytes]: ...
    def number(
        self, text: str, starts: NDArray[np.int64], ends: NDArray[np.int64], ids: NDArray[np.uint32]
    ) -> None: ...
    def scan(
        self,
        text: str,
        classes: bytearray,
        classify: Callable[[str], int],
        ids: NDArray[np.uint32],
        starts: NDArray[np.int64],
    ) -> int: ...
