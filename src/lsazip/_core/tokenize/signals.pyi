from typing import final

import numpy as np
from numpy.typing import NDArray

@final
class SignalMeter:
    def measure(self, texts: tuple[str, ...], signals: NDArray[np.float64]) -> None: ...
