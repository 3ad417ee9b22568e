"""Decodes a text by the method that it names."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from ...runtime.hints cimport prefer_huge_pages
from .arena cimport SLACK, borrow_arena
from .base64 cimport Base64Run, RunLists, printed_size, put_run, run_at
from .records cimport read_records
from .sequence cimport TAG_BITS, Sequence, read_sequence
from .side cimport CHOICE, SIZE, reject
from .words cimport read_words


cdef extern from "Python.h":
    ctypedef struct PyVarObject
    void Py_SET_SIZE(PyVarObject* object, Py_ssize_t size)

cdef size_t PAGE = 1 << 12
cdef size_t MOST_KEPT = 60 << 20  # bytes of working memory, between blocks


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


cdef int read_stored(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil:
    if reader.end - reader.at < size:
        reject(b"it is cut short")
    memcpy(out, reader.at, size)
    reader.at += size
    return 0


cdef int read_by_method(
    StaticReader reader, int method, uint8_t* out, uint32_t size, int depth
) except -1 nogil:
    cdef uint64_t top = reader.arena.top
    if method == AS_BYTES:
        read_bytes(reader, out, size)
    elif method == AS_STORED:
        read_stored(reader, out, size)
    elif method == AS_WORDS:
        read_words(reader, out, size)
    else:
        read_records(reader, out, size, read_text, depth)
    return reader.arena.release(top)


cdef int read_text(StaticReader reader, uint8_t* out, uint32_t size, int depth) except -1 nogil:
    cdef int most = AS_STORED if depth == 0 else AS_RECORDS if depth < MOST_DEPTH else AS_WORDS
    return read_by_method(reader, reader.side.code_number(CHOICE, 0, most), out, size, depth)


cdef int read_base64(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil:
    cdef RunLists lists
    cdef Base64Run run
    cdef uint64_t n_printed = 0, n_before = 0, n_groups = 0
    cdef size_t i
    read_sequence(reader, &lists.gaps)
    read_sequence(reader, &lists.sizes)
    read_sequence(reader, &lists.layouts)
    if not lists.gaps.count == lists.sizes.count == lists.layouts.count:
        reject(b"its runs of base64 differ in number")
    for i in range(lists.gaps.count):
        run = run_at(&lists, i)
        n_printed += printed_size(run)
        n_before, n_groups = n_before + run.gap, n_groups + run.n_groups
    if n_printed + n_before > size:
        reject(b"its base64 does not fit")
    reader.side.spend(size // 4)
    cdef uint8_t* rest = <uint8_t*>reader.arena.take(size - n_printed, 1)
    cdef uint8_t* data = <uint8_t*>reader.arena.take(n_groups, 3)
    read_block(reader, rest, size - n_printed, AS_SECTIONS)
    read_block(reader, data, 3 * n_groups, AS_SECTIONS)
    for i in range(lists.gaps.count):
        run = run_at(&lists, i)
        out = put_run(<uint8_t*>memcpy(out, rest, run.gap) + run.gap, data, run)
        rest, data = rest + run.gap, data + 3 * run.n_groups
    memcpy(out, rest, size - n_printed - n_before)
    return 0


cdef int read_block(StaticReader reader, uint8_t* out, uint32_t size, int most) except -1 nogil:
    """`most` is the last method that is allowed."""
    cdef int method = reader.side.code_number(CHOICE, 0, most)
    cdef uint32_t section
    if method == AS_BASE64:
        return read_base64(reader, out, size)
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
            read_block(reader, out, size, AS_BASE64)
            reader.finish()
    finally:
        reader.arena.give_back(MOST_KEPT)
    # The slack stays allocated, since malloc only reuses the pages of a block of the same size.
    Py_SET_SIZE(<PyVarObject*>block, size)
    out[size] = 0
    return block
