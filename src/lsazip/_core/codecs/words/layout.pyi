from .bit_coder import BitCoder
from .parsed_text import ParsedText

def code_layout(coder: BitCoder, text: ParsedText, fast: bool) -> None: ...
