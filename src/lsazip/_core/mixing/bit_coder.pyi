from collections.abc import Callable

from lsazip._core.runtime.range_coder import Decoder, Encoder

class BitCoder:
    bits: float
    def __init__(
        self,
        stream: Encoder | Decoder | None,
        checkpoint: Callable[[], object],
        planner: Callable[[int], object] | None = None,
    ) -> None: ...
    def code_number(self, value: int) -> int: ...
    def code_string(self, string: bytes) -> bytes: ...
