"""Checks that the parts of a prior belong together."""

cimport cython

from ...mixing.logits cimport PriorParameters
from ...mixing.neural_model cimport NeuralPrior
from .speller cimport END, N_SPELLER_INPUTS
from .vocabulary cimport PriorVocabulary

from lsazip._core.mixing.flag_model import N_FLAG_PARAMETERS


@cython.final
cdef class PriorWeights:
    def __cinit__(
        self, PriorVocabulary vocabulary not None, NeuralPrior words not None,
        NeuralPrior spellings not None, capital_priors not None, layout not None,
    ):
        self.vocabulary, self.words, self.spellings = vocabulary, words, spellings
        self.capital_priors, self.layout = capital_priors, PriorParameters(
            layout, N_FLAG_PARAMETERS
        )
        if not (
            vocabulary.n_symbols == words.tree.n_symbols == words.network.rows.shape[0]
            and self.capital_priors.shape[0] == vocabulary.n_symbols
            and spellings.tree.n_symbols == END + 1
            and spellings.network.rows.shape[0] == N_SPELLER_INPUTS
        ):
            raise ValueError("its parts do not fit together")

    @property
    def n_features(self):
        """Of the wider network. The memory for a text grows with it."""
        return max(self.words.tree.n_features, self.spellings.tree.n_features)
