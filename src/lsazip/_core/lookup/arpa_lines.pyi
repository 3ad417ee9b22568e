from typing import Self

from lsazip._core.lookup.trie import Trie

class ArpaLines:
    def __init__(
        self, trie: Trie, words: list[bytes], length: int, start_log_chance: float
    ) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> bytes: ...
