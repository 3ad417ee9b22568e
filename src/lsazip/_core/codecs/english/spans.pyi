from lsazip._core.codecs.english.text import EnglishText

def spans(
    text: EnglishText, characters: str, costs: memoryview[float] | None, cap: float
) -> tuple[bytes, float, int, float]: ...
