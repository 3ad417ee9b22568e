from collections.abc import Iterable

class PhraseTrie:
    def __init__(self, phrases: Iterable[bytes]) -> None: ...
