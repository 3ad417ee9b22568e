from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.encoders.phrase_trie import PhraseTrie
from lsazip._core.mixing.bit_coder import BitCoder

def parse(
    data: bytes, text: ParsedText, coder: BitCoder, phrases: PhraseTrie | None = None
) -> bool: ...
