from collections.abc import Callable

from lsazip._core.counting.rule import CountRule
from lsazip._core.counting.tables import Tables

class PythonRule(CountRule):
    def __init__(
        self, tables: Tables, refresh_shift: int, weigh: Callable[[list[int], bytes, int], object]
    ) -> None: ...
