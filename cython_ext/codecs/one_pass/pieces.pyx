"""A run of pieces, each with a payload of its own, under one model that goes on learning."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ...mixing.bit_coder cimport BitCoder, tick
from ...mixing.short_stream cimport begin_reading, end_writing
from ...runtime.buffer cimport Buffer
from .model cimport OnePassModel, UpdateMode
from .tables cimport DictionaryTables

from lsazip._core.runtime.range_coder import Decoder, Encoder

cdef enum:
    LONGEST_LINE = 1024  # the size of a longer piece says nothing about its bytes


@cython.final
cdef class PieceCoder:
    """Not for use by two threads at once, nor after a call that failed."""
    cdef OnePassModel model
    cdef BitCoder writer
    cdef BitCoder reader

    def __cinit__(self, DictionaryTables known not None):
        if not known.writable:
            raise ValueError("a run needs tables of its own")
        self.model = OnePassModel(known)
        self.model.learning = UpdateMode(1, True, True, True)
        self.writer, self.reader = BitCoder(Encoder(), None), BitCoder(Decoder(b""), None)

    cdef int code(self, BitCoder coder, const uint8_t* piece, uint32_t size) except -1:
        cdef uint32_t i
        self.model.coder = coder
        with nogil:
            self.model.forget()
            for i in range(size):
                tick(coder)
                self.model.code_byte(piece[i] if piece else 0, (size - i) * (size <= LONGEST_LINE))
        return 0

    def encode(self, bytes piece not None, checkpoint):
        cdef Buffer payload = Buffer()
        self.writer.checkpoint = checkpoint
        self.code(self.writer, piece, len(piece))
        end_writing(self.writer, payload)
        return bytes(payload)

    def decode(self, bytes payload not None, uint32_t size, checkpoint):
        self.reader.checkpoint = checkpoint
        begin_reading(self.reader, payload, len(payload))
        self.code(self.reader, NULL, size)
        self.reader.decoder.check()
        return self.model.recent.text[1:size + 1]

    def learn(self, bytes piece not None, checkpoint):
        """Take in a piece that was stored instead."""
        self.encode(piece, checkpoint)
