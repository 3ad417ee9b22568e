"""Teaches sample records to the one-pass model.

Weights and contents are learnt apart, so that the weights never see a record in the table that
it is predicted from.
"""

cimport cython

from ..codecs.one_pass.knowledge cimport Knowledge
from ..codecs.one_pass.model cimport Learning, OnePassModel
from ..codecs.one_pass.records cimport write_body


@cython.final
cdef class Learner:
    cdef OnePassModel model

    def __cinit__(self, Knowledge known not None):
        self.model = OnePassModel(known)

    def learn_weights(self, bytes record not None, float rate):
        self.model.learning = Learning(rate, False, False, False)
        write_body(self.model, record, len(record))

    def learn_contents(self, bytes record not None, bint keep_text):
        if not self.model.known.writable:
            raise ValueError("this knowledge is read-only")
        self.model.learning = Learning(0, True, keep_text, False)
        write_body(self.model, record, len(record))
