"""The words that a prior knows, and the ways to type its marks."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, strlen

from ...runtime.int_map cimport scatter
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


cdef inline uint64_t head_of(Spelling word) noexcept nogil:
    """Its first eight bytes. Every spelling is followed by padding."""
    cdef uint64_t head = 0
    memcpy(&head, word.start, 8)
    return head << (8 * (8 - min(word.size, 8U)) & 63)


cdef inline bint are_equal(Spelling a, Spelling b) noexcept nogil:
    return a.size == b.size and head_of(a) == head_of(b) and (
        a.size <= 8 or memcmp(a.start, b.start, a.size) == 0)


cdef inline uint16_t* slot_of(PriorVocabulary self, Spelling word) noexcept nogil:
    """The word's slot, or a free one. Only in a forged prior may it be neither."""
    cdef uint16_t* slot = self.slots + (scatter(head_of(word) + word.size) >> (64 - SLOT_BITS))
    cdef uint16_t* last = slot + MOST_PROBES
    while slot[0] and slot < last and not are_equal(self.spelling(slot[0]), word):
        slot += 1
    return slot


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
        self.n_symbols, self.text, self.starts = n, text, starts
        for i in range(FIRST_WORD, n):
            slot_of(self, self.spelling(i))[0] = i

    cdef uint32_t find(self, Spelling word) noexcept nogil:
        cdef uint32_t symbol = slot_of(self, word)[0]
        return symbol if symbol and are_equal(self.spelling(symbol), word) else 0
