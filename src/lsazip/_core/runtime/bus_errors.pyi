from collections.abc import Callable
from typing import TypeVar, final

_T = TypeVar("_T")

@final
class WatchedMapping:
    def __new__(cls, data: memoryview) -> WatchedMapping: ...
    @property
    def is_lost(self) -> bool: ...
    def call(
        self, function: Callable[..., _T], args: tuple[object, ...], kwargs: dict[str, object]
    ) -> _T: ...
