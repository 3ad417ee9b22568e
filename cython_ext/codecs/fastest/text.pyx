"""Decodes a text by the method that it names."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint64_t

from ...runtime.hints cimport prefer_huge_pages
from .arena cimport SLACK, borrow_arena
from .base64 cimport groups_in, put_base64
from .records cimport read_records
from .sequence cimport TAG_BITS, Sequence, read_sequence
from .side cimport CHOICE, SIZE, reject
from .words cimport read_words


cdef extern from "Python.h":
    ctypedef struct PyVarObject
    void Py_SET_SIZE(PyVarObject* object, Py_ssize_t size)

cdef size_t PAGE = 1 << 12


cdef int read_bytes(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil:
    cdef Sequence sequence
    cdef size_t i
    read_sequence(reader, &sequence)
    if sequence.count != size:
        reject(b"its bytes do not fit")
    cdef const uint32_t* entries = sequence.entries
    for i in range(size):
        out[i] = entries[i] >> TAG_BITS
    return 0


cdef int read_base64(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil:
    cdef uint32_t line_groups = reader.side.code_number(SIZE, 0, size // 4)
    cdef uint32_t n_groups = groups_in(size, line_groups)
    reader.side.spend(n_groups)
    cdef uint8_t* data = <uint8_t*>reader.arena.take(n_groups, 3)
    read_text(reader, data, 3 * n_groups, 1)
    if put_base64(out, data, n_groups, line_groups) != out + size:
        reject(b"its base64 does not fit")
    return 0


cdef int read_by_method(
    StaticReader reader, int method, uint8_t* out, uint32_t size, int depth
) except -1 nogil:
    cdef uint64_t top = reader.arena.top
    if method == AS_BYTES:
        read_bytes(reader, out, size)
    elif method == AS_WORDS:
        read_words(reader, out, size)
    elif method == AS_BASE64:
        read_base64(reader, out, size)
    else:
        read_records(reader, out, size, read_text, depth)
    return reader.arena.release(top)


cdef int read_text(StaticReader reader, uint8_t* out, uint32_t size, int depth) except -1 nogil:
    cdef int most = AS_BASE64 if depth == 0 else AS_RECORDS if depth < MOST_DEPTH else AS_WORDS
    return read_by_method(reader, reader.side.code_number(CHOICE, 0, most), out, size, depth)


cdef int read_block(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil:
    cdef int method = reader.side.code_number(CHOICE, 0, AS_SECTIONS)
    cdef uint32_t section
    if method != AS_SECTIONS:
        return read_by_method(reader, method, out, size, 0)
    while size:
        section = reader.side.code_number(SIZE, 0, size - 1) + 1
        read_text(reader, out, section, 0)
        out, size = out + section, size - section
    return 0


def decode_block(payload, size_t n_side, uint32_t size):
    """The first `n_side` bytes of `payload` are its side stream."""
    cdef StaticReader reader = StaticReader(payload, n_side, size, borrow_arena(12 * size))
    cdef bytes block = PyBytes_FromStringAndSize(NULL, size + SLACK)
    cdef uint8_t* out = <uint8_t*>PyBytes_AS_STRING(block)
    try:
        with nogil:
            if size >= 1 << 21:
                prefer_huge_pages(out + (-<size_t>out & PAGE - 1), size - PAGE)
            read_block(reader, out, size)
            reader.finish()
    finally:
        reader.arena.give_back()
    # The slack stays allocated, since malloc only reuses the pages of a block of the same size.
    Py_SET_SIZE(<PyVarObject*>block, size)
    out[size] = 0
    return block
