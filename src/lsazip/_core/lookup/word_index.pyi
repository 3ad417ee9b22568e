from collections.abc import Iterable
from typing import SupportsIndex

from typing_extensions import Buffer

BOUNDARY: int
UNKNOWN_WORD: int

class WordIndex:
    def __init__(self, slots: Buffer, seed: int, n_words: int) -> None: ...
    def id(self, word: str) -> int: ...

def add_words(slots: object, seed: int, words: list[str], ids: Iterable[SupportsIndex]) -> None: ...
