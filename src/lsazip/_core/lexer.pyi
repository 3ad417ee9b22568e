from .bit_coder import BitCoder
from .parsed_text import ParsedText

def parse(data: bytes, most_types: int, coder: BitCoder) -> ParsedText | None: ...
