from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder

def code_spellings(coder: BitCoder, text: ParsedText, fast: bool) -> None: ...
