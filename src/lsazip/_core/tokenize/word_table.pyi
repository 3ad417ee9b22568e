from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

class WordTable:
    def __len__(self) -> int: ...
    def copy(self) -> WordTable: ...
    def spelling(self, id: int) -> str: ...
    def scan(
        self,
        text: str,
        classes: bytearray,
        classify: Callable[[str], int],
        ids: NDArray[np.uint32],
        starts: NDArray[np.int64],
    ) -> int: ...
