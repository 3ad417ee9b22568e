from lsazip._core.codecs.english.vocabulary import Vocabulary
from lsazip._core.mixing.guided_model import Guide

class Knowledge:
    def __init__(
        self,
        vocabulary: Vocabulary,
        words: Guide,
        spellings: Guide,
        tendencies: memoryview,
        layout: memoryview,
    ) -> None: ...
    @property
    def vocabulary(self) -> Vocabulary: ...
    @property
    def n_features(self) -> int: ...
