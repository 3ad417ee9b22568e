from collections.abc import Callable
from types import FrameType

def swap_handler(number: int, handler: Callable[[int, FrameType | None], object]) -> None: ...
def set_insistent_handler(
    number: int, handler: Callable[[int, FrameType | None], object]
) -> None: ...
