"""Trains the one-pass model on sample records.

Weights and contents are learnt apart, so that the weights never see a record in the table that
it is predicted from.
"""

cimport cython

from ..codecs.one_pass.model cimport OnePassModel, UpdateMode
from ..codecs.one_pass.records cimport write_body
from ..codecs.one_pass.tables cimport DictionaryTables


@cython.final
cdef class RecordLearner:
    cdef OnePassModel model

    def __cinit__(self, DictionaryTables known not None):
        self.model = OnePassModel(known)

    def learn_weights(self, bytes record not None, float rate):
        self.model.learning = UpdateMode(rate, False, False, False)
        write_body(self.model, record, len(record))

    def learn_contents(self, bytes record not None, bint keep_text):
        if not self.model.known.writable:
            raise ValueError("these tables are read-only")
        self.model.learning = UpdateMode(0, True, keep_text, False)
        write_body(self.model, record, len(record))
