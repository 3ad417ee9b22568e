from lsazip._core.codecs.english.text import EnglishText
from lsazip._core.codecs.english.vocabulary import PriorVocabulary
from lsazip._core.mixing.bit_coder import BitCoder

def read(
    data: bytes,
    vocabulary: PriorVocabulary,
    most_tokens: int,
    most_types: int,
    coder: BitCoder,
    causal: bool = False,
) -> EnglishText | None: ...
