"""Checks that the parts of a prior belong together."""

cimport cython

from ...mixing.guided_model cimport Guide
from ...mixing.logits cimport Learnt
from .speller cimport END, N_SPELLER_INPUTS
from .vocabulary cimport Vocabulary

from lsazip._core.mixing.questions import N_LORE


@cython.final
cdef class Knowledge:
    def __cinit__(
        self, Vocabulary vocabulary not None, Guide words not None, Guide spellings not None,
        tendencies not None, layout not None,
    ):
        self.vocabulary, self.words, self.spellings = vocabulary, words, spellings
        self.tendencies, self.layout = tendencies, Learnt(layout, N_LORE)
        if not (
            vocabulary.n_symbols == words.tree.n_symbols == words.network.rows.shape[0]
            and self.tendencies.shape[0] == vocabulary.n_symbols
            and spellings.tree.n_symbols == END + 1
            and spellings.network.rows.shape[0] == N_SPELLER_INPUTS
        ):
            raise ValueError("its parts do not fit together")

    @property
    def n_features(self):
        """Of the wider network. The memory for a text grows with it."""
        return max(self.words.tree.n_features, self.spellings.tree.n_features)
