from collections.abc import Callable

from lsazip._core.codecs.english.knowledge import Knowledge
from lsazip._core.codecs.english.text import Text
from lsazip._core.mixing.bit_coder import BitCoder

class Block:
    def __init__(
        self, coder: BitCoder, knowledge: Knowledge, text: Text, most_steps: int, most_strings: int
    ) -> None: ...
    def write(self) -> bytes: ...
    def measure(self) -> memoryview[float]: ...
    def learnt(self) -> tuple[bytes, bytes, bytes]: ...

def read_block(
    payload: bytes,
    knowledge: Knowledge,
    most_bytes: int,
    most_steps: int,
    most_strings: int,
    checkpoint: Callable[[], None],
) -> bytes: ...
