from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.mixing.effort import Effort

def code_bytes(coder: BitCoder, data: bytes, effort: Effort, stride: int) -> bytes: ...
