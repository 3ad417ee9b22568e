from lsazip._core.codecs.english.text import EnglishText

def spans(
    text: EnglishText, costs: memoryview[float], start: int
) -> tuple[bytes, bytes, bytes]: ...
