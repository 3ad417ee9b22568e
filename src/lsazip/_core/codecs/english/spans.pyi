from lsazip._core.codecs.english.text import EnglishText

def spans(
    text: EnglishText, characters: str, costs: memoryview[float] | None
) -> tuple[bytes, float, int]: ...
