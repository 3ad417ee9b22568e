from .bit_coder import BitCoder
from .parsed_text import ParsedText

def code_spellings(coder: BitCoder, text: ParsedText, fast: bool) -> None: ...
