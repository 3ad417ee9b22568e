from lsazip._core.codecs.english.text import Text
from lsazip._core.codecs.english.vocabulary import Vocabulary
from lsazip._core.mixing.bit_coder import BitCoder

def read(
    data: bytes, vocabulary: Vocabulary, most_tokens: int, most_types: int, coder: BitCoder
) -> Text | None: ...
