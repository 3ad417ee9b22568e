"""The words that a prior knows, and the ways to type its marks."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport strlen

from ..words.parsed_text cimport LONGEST_STRING, Spelling

cdef char[N_MARKS][N_FORMS][PADDING] MARKS
cdef bytes typed
for mark, forms in enumerate([
    "", '" “ ``', "\" ” ''", "' ‘ `", "' ’ ´", "' ’ ´", "-- — -", "... … ....",
]):
    for form, typed in enumerate(forms.encode().split()):
        for at, byte in enumerate(typed):
            MARKS[mark][form][at] = <char><uint8_t>byte


cdef Spelling mark_spelling(uint32_t mark, uint32_t form) noexcept nogil:
    return Spelling(<uint8_t*>MARKS[mark][form], strlen(MARKS[mark][form]))


cdef inline int compare(Spelling a, Spelling b) noexcept nogil:
    """Words are too short for memcmp to be worth its call."""
    cdef uint32_t at
    for at in range(min(a.size, b.size)):
        if a.start[at] != b.start[at]:
            return <int>a.start[at] - <int>b.start[at]
    return <int>a.size - <int>b.size


@cython.final
cdef class PriorVocabulary:
    """ValueError if the arrays do not fit together. Marks and escapes have empty spellings."""

    def __cinit__(
        self, const uint8_t[::1] text not None, const uint32_t[::1] starts not None,
        const uint16_t[::1] alphabetical not None,
    ):
        cdef uint32_t n = alphabetical.shape[0], i
        if not FIRST_WORD <= n == starts.shape[0] - 1 or starts[n] > text.shape[0] - PADDING:
            raise ValueError("its vocabulary has the wrong size")
        for i in range(n):
            if not starts[i] <= starts[i + 1] <= starts[i] + LONGEST_STRING or alphabetical[i] >= n:
                raise ValueError("its vocabulary is impossible")
        self.n_symbols, self.text, self.starts, self.alphabetical = n, text, starts, alphabetical

    cdef uint32_t find(self, Spelling word) noexcept nogil:
        cdef uint32_t low = 0, size = self.n_symbols, half, hash = 0, at
        for at in range(word.size):
            hash = 33 * hash + word.start[at]
        cdef uint16_t* hint = self.hints + (hash * 0x9E3779B1U >> 16)
        cdef uint32_t symbol = hint[0]
        if symbol and compare(self.spelling(symbol), word) == 0:
            return symbol
        while size > 1:
            half = size // 2
            low += half * (compare(self.spelling(self.alphabetical[low + half]), word) <= 0)
            size -= half
        symbol = self.alphabetical[low]
        if symbol < FIRST_WORD or compare(self.spelling(symbol), word) != 0:
            return 0
        hint[0] = symbol
        return symbol
