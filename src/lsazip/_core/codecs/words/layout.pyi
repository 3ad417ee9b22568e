from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.mixing.effort import Effort

def code_layout(coder: BitCoder, text: ParsedText, effort: Effort, n_free: int = 0) -> None: ...
