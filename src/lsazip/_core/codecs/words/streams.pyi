from array import array

from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder

def code_counts(coder: BitCoder, text: ParsedText) -> None: ...
def set_tokens(text: ParsedText, ids: array[int]) -> None: ...
