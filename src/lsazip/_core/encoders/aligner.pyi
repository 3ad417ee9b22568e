import numpy as np
from numpy.typing import NDArray

from lsazip._core.codecs.words.parsed_text import ParsedText

LONGEST: int

def align(
    text: bytes,
    ids: NDArray[np.uint32],
    bounds: NDArray[np.int64],
    spellings: list[bytes],
    clings: NDArray[np.uint8],
    gaps: NDArray[np.uint32],
    cases: NDArray[np.uint8],
) -> list[bytes]: ...
def parsed_text(
    ids: NDArray[np.uint32],
    gaps: NDArray[np.uint32],
    cases: NDArray[np.uint8],
    words: list[bytes],
    spaces: list[bytes],
) -> ParsedText: ...
