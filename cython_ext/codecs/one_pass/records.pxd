from libc.stdint cimport uint8_t, uint32_t

from ...mixing.bit_coder cimport tick
from .line_state cimport NEWLINE
from .model cimport OnePassModel


cdef inline uint32_t ending_of(const uint8_t* record, size_t size) noexcept nogil:
    """The length of its line end. That is coded apart, since users may strip it or not."""
    if size == 0 or record[size - 1] != NEWLINE:
        return 0
    return 1 + (size > 1 and record[size - 2] == 13)


cdef inline int write_body(OnePassModel model, const uint8_t* record, size_t size) except -1 nogil:
    """Code all but the ending, and then a line end. Each line end says whether it is the last."""
    cdef size_t i
    size -= ending_of(record, size)
    model.restart()
    for i in range(size + 1):
        if model.coder is not None:
            tick(model.coder)
        if model.code_byte(record[i] if i < size else NEWLINE, 0) == NEWLINE:
            model.code_end(i == size)
    return 0
