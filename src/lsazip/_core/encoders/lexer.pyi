from .bit_coder import BitCoder
from .parsed_text import ParsedText

def parse(data: bytes, text: ParsedText, coder: BitCoder) -> bool: ...
