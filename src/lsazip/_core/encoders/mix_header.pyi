from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lsazip._core.mixing.effort import Effort

def fit_header(
    ids: NDArray[np.uint32], effort: Effort, checkpoint: Callable[[], object]
) -> bytes: ...
