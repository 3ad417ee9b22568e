from libc.stdint cimport uint8_t, uint16_t, uint32_t


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)
    int PyUnicode_KIND(object text)  # the bytes of each character: 1, 2 or 4
    void* PyUnicode_DATA(object text)


ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t


# The same numbers as CharClass in lsazip.tokenizers.scanned.
cdef enum:
    UNKNOWN, SPACE, SINGLE, LEADER, JOINER, RUN, LETTER


cdef inline Py_ssize_t token_end(
    const Char* text, Py_ssize_t start, Py_ssize_t length, const uint8_t* classes
) noexcept nogil:
    """Where the token ends that starts at `start`, whose class is not SPACE."""
    cdef Py_ssize_t at = start + 1
    if classes[text[start]] < RUN:
        return at + (classes[text[start]] == LEADER and at < length)
    while True:
        while at < length and classes[text[at]] >= RUN:
            at += 1
        if at + 1 >= length or classes[text[at]] != JOINER:
            return at
        if classes[text[at - 1]] != LETTER or classes[text[at + 1]] != LETTER:
            return at
        at += 2


cdef inline size_t put_utf8(const Char* text, size_t length, uint8_t* out) noexcept nogil:
    """Write up to four bytes for each character, and return how many."""
    cdef size_t size = 0, at
    cdef uint32_t code
    cdef int rest
    for at in range(length):
        code = text[at]
        if code < 0x80:
            out[size] = code
            size += 1
            continue
        rest = 1 + (code >= 0x800) + (code >= 0x10000)
        out[size] = <uint8_t>(0xFF80 >> rest | code >> 6 * rest)
        size += 1
        while rest:
            rest -= 1
            out[size] = 0x80 | code >> 6 * rest & 0x3F
            size += 1
    return size
