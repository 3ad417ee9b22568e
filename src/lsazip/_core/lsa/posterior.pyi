from collections.abc import Sequence

def evaluate(
    classes: bytes, alphabet: int, shallowest: int, deepest: int, counts: Sequence[int] = ()
) -> tuple[float, list[float], list[float]]: ...
