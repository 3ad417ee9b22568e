from typing import Any

from numpy.typing import NDArray

from lsazip._core.rule import Rule
from lsazip._core.schemes import Scheme
from lsazip._core.tables import Tables

_Array = NDArray[Any] | memoryview

class Engine:
    tables: Tables
    scheme: Scheme
    tokens: int
    table: int
    def __init__(self, rule: Rule, scheme: Scheme) -> None: ...
    def score(self, ids: _Array, out: _Array, frozen: bool) -> None: ...
    def count(self, ids: _Array, repeats: _Array | None = None) -> None: ...
    def look_up(self, ids: _Array, tables: _Array, counts: _Array) -> None: ...
    def counts(self, ids: _Array, out: _Array) -> None: ...
    def probabilities(self, ids: _Array, out: _Array) -> None: ...
