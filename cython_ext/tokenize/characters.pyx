"""Which characters a text holds, so that cleaning can skip the searches that would find nothing."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from ..runtime.buffer cimport Buffer


def non_ascii_characters(str text not None):
    """The different characters of `text` above U+007F."""
    cdef void* data = PyUnicode_DATA(text)
    cdef int width = PyUnicode_KIND(text)
    if width == 1:
        return collect(<uint8_t*>data, len(text), 0x100)
    if width == 2:
        return collect(<uint16_t*>data, len(text), 0x10000)
    return collect(<uint32_t*>data, len(text), 0x110000)


cdef str collect(const Char* text, Py_ssize_t length, size_t code_points):
    cdef Buffer bitmap = Buffer()
    cdef uint8_t* seen = <uint8_t*>bitmap.reset(code_points // 8, 1)
    cdef Py_ssize_t at
    memset(seen, 0xFF, 0x80 // 8)
    found = []
    for at in range(length):
        if not seen[text[at] >> 3] >> (text[at] & 7) & 1:
            seen[text[at] >> 3] |= 1 << (text[at] & 7)
            found.append(chr(text[at]))
    return "".join(found)


def utf8_sizes(list texts not None):
    """The bytes that each text takes in UTF-8, as 64-bit integers."""
    cdef bytearray sizes = bytearray(len(texts) * sizeof(int64_t))
    cdef int64_t* size = <int64_t*><char*>sizes
    cdef Py_ssize_t i
    cdef str text
    cdef void* data
    for i, text in enumerate(texts[:len(sizes) // sizeof(int64_t)]):
        size[i], data = len(text), PyUnicode_DATA(text)
        if PyUnicode_KIND(text) == 4:
            size[i] += later_bytes(<uint32_t*>data, size[i])
        elif PyUnicode_KIND(text) == 2:
            size[i] += later_bytes(<uint16_t*>data, size[i])
        elif not PyUnicode_IS_ASCII(text):
            size[i] += later_bytes(<uint8_t*>data, size[i])
    return sizes


cdef Py_ssize_t later_bytes(const Char* text, Py_ssize_t length) noexcept:
    """Those after the first of each character."""
    cdef Py_ssize_t total = 0, at
    cdef uint32_t code
    for at in range(length):
        code = text[at]
        total += (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    return total
