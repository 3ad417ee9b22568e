from lsazip._core.codecs.words.parsed_text import ParsedText

def grow_phrases(
    sample: bytes, text: ParsedText, phrases: list[bytes], least: int
) -> tuple[list[bytes], int]: ...
