from collections.abc import Sequence

from lsazip._core.mixing.bit_coder import BitCoder

def code_lines(
    coder: BitCoder,
    block: bytes,
    text: bytes,
    is_full: bool,
    kinds: bytes = ...,
    score_counts: Sequence[int] = ...,
) -> bytes: ...
