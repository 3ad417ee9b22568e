from lsazip._core.codecs.english.vocabulary import PriorVocabulary
from lsazip._core.mixing.neural_model import NeuralPrior

class PriorWeights:
    def __init__(
        self,
        vocabulary: PriorVocabulary,
        words: NeuralPrior,
        spellings: NeuralPrior,
        capital_priors: memoryview,
        layout: memoryview,
    ) -> None: ...
    @property
    def vocabulary(self) -> PriorVocabulary: ...
    @property
    def n_features(self) -> int: ...
