from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.mixing.effort import Effort

def code_spellings(
    coder: BitCoder, text: ParsedText, effort: Effort, free_words: int = 0, free_spaces: int = 0
) -> None: ...
