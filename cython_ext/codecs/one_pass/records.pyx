"""Records that each decode alone, under a dictionary that they do not change."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from ...mixing.bit_coder cimport BitCoder, code_bit, tick
from ...mixing.short_stream cimport begin_reading, end_writing
from ...runtime.buffer cimport Buffer
from ...runtime.range_coder cimport TOTAL
from .line_state cimport NEWLINE
from .model cimport OnePassModel
from .tables cimport DictionaryTables

from lsazip._core.runtime.range_coder import Decoder, Encoder

cdef enum:
    FIRST_BYTES = 252  # a payload starts with a lower one, which leaves the rest to its frame


cdef struct RecordSpan:
    const uint8_t* start  # of an input
    size_t size
    size_t end            # of its output
    bint failed


@cython.final
cdef class RecordCoder:
    """Works through lists of bytes without the GIL. Not for use by two threads at once."""
    cdef OnePassModel model
    cdef BitCoder writer
    cdef BitCoder reader
    cdef Buffer spans
    cdef Buffer outputs

    def __cinit__(self, DictionaryTables known not None):
        self.model, self.spans, self.outputs = OnePassModel(known), Buffer(), Buffer()
        self.writer = BitCoder(Encoder(), lambda: None)
        self.reader = BitCoder(Decoder(b""), lambda: None)

    def encode(self, tuple records not None):
        cdef RecordSpan* spans = self.begin(self.writer, records)
        cdef size_t count = len(records), i
        with nogil:
            for i in range(count):
                tick(self.writer)
                self.code_ending(ending_of(spans[i].start, spans[i].size))
                write_body(self.model, spans[i].start, spans[i].size)
                end_writing(self.writer, self.outputs)
                spans[i].end = self.outputs.size
        return self.results(count)

    def decode(self, tuple payloads not None, uint32_t longest):
        """A record that does not end within `longest` bytes comes back as None."""
        cdef RecordSpan* spans = self.begin(self.reader, payloads)
        cdef size_t count = len(payloads), i
        with nogil:
            for i in range(count):
                begin_reading(self.reader, spans[i].start, spans[i].size)
                spans[i].failed = not self.read_record(longest)
                spans[i].end = self.outputs.size
        return self.results(count)

    cdef uint32_t code_ending(self, uint32_t ending) noexcept nogil:
        cdef uint32_t usual = self.model.known.schema.usual_ending % 3
        code_bit(self.model.coder, TOTAL // 256 * FIRST_BYTES, 0)
        if not code_bit(self.model.coder, TOTAL - TOTAL // 32, ending != usual):
            return usual
        return (usual + 1 + code_bit(self.model.coder, TOTAL // 2, ending != (usual + 1) % 3)) % 3

    cdef bint read_record(self, uint32_t longest) except -1 nogil:
        cdef uint32_t ending = self.code_ending(0), size
        cdef const char* line_end = b"\r\n"
        self.model.restart()
        for size in range(longest + 1):
            if self.model.code_byte(0, 0) == NEWLINE and self.model.code_end(False):
                memcpy(self.outputs.extend(size, 1), self.model.recent.text + 1, size)
                memcpy(self.outputs.extend(ending, 1), line_end + 2 - ending, ending)
                return True
        return False

    cdef RecordSpan* begin(self, BitCoder coder, tuple inputs) except NULL:
        cdef RecordSpan* spans = <RecordSpan*>self.spans.reset(len(inputs), sizeof(RecordSpan))
        cdef bytes item
        cdef size_t i
        for i, item in enumerate(inputs):
            spans[i].size, spans[i].start = len(item), item
        self.outputs.reset(0, 1)
        self.model.coder = coder
        return spans

    cdef list results(self, size_t count):
        cdef RecordSpan* spans = <RecordSpan*>self.spans.data
        cdef size_t start = 0, i
        outputs = []
        for i in range(count):
            outputs.append(None if spans[i].failed else self.outputs.data[start:spans[i].end])
            start = spans[i].end
        return outputs
