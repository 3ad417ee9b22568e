"""The streams of a block that a prior reads, and how they join into its bytes."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t

from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable
from ..words.letter_case cimport AS_SPELLED, UPPER, shift_case
from ..words.parsed_text cimport Spelling, put, string_at
from .shapes cimport is_letter
from .vocabulary cimport N_MARKS, PARAGRAPH, PriorVocabulary


cdef list strings_of(StringTable table):
    return [table.spelling(id)[:table.size_of(id)] for id in range(table.size)]


@cython.final
cdef class EnglishText:
    def __cinit__(self, PriorVocabulary vocabulary not None, size_t size):
        cdef uint8_t[8] space = [32, 0, 0, 0, 0, 0, 0, 0]
        self.vocabulary, self.size = vocabulary, size
        self.tokens, self.gaps, self.forms, self.escapes = Buffer(), Buffer(), Buffer(), Buffer()
        self.own, self.spaces = StringTable(), StringTable()
        self.spaces.intern(space, 0)
        self.spaces.intern(space, 1)

    cdef int add_word(self, Spelling word, uint8_t escape) except -1 nogil:
        """Return its token."""
        (<uint8_t*>self.escapes.extend(1, sizeof(uint8_t)))[0] = escape
        self.own.append(word.start, word.size)
        return self.vocabulary.n_symbols + self.own.size - 1

    @property
    def n_spelled(self):
        """The symbols that it takes to spell the own words and gaps, with an end for each."""
        return self.own.text.size + self.own.size + self.spaces.text.size + self.spaces.size

    @property
    def n_strings(self):
        return self.own.size + self.spaces.size

    def known_share(self):
        """The share of the bytes, white space aside, that are in words of the vocabulary."""
        cdef size_t known = 0, total = 1, i
        cdef uint32_t token
        cdef Spelling word
        for i in range(self.n_tokens):
            token = (<uint32_t*>self.tokens.data)[i]
            word = self.spelling(token, 0)
            total += word.size
            if N_MARKS <= token < self.vocabulary.n_symbols and is_letter(word.start[0]):
                known += word.size
        return known / <double>total

    def end_paragraph(self):
        (<uint32_t*>self.tokens.extend(1, sizeof(uint32_t)))[0] = PARAGRAPH
        (<uint32_t*>self.gaps.extend(1, sizeof(uint32_t)))[0] = NO_GAP
        (<uint8_t*>self.forms.extend(1, sizeof(uint8_t)))[0] = AS_SPELLED
        self.n_tokens += 1

    def streams(self):
        """The tokens, and their forms."""
        return memoryview(bytes(self.tokens)).cast("I"), bytes(self.forms)

    def own_strings(self):
        """The own words, their escapes, and the own gaps."""
        return strings_of(self.own), bytes(self.escapes), strings_of(self.spaces)[FIRST_OWN_GAP:]

    def join(self):
        """The block's bytes."""
        cdef bytes data = PyBytes_FromStringAndSize(NULL, self.size)
        cdef uint8_t* out = <uint8_t*><char*>data
        cdef uint8_t* end = out + self.size
        cdef uint8_t* start
        cdef uint32_t token, form
        cdef size_t i
        with nogil:
            for i in range(self.n_tokens):
                token, form = (<uint32_t*>self.tokens.data)[i], self.forms.data[i]
                start = put(string_at(self.spaces, (<uint32_t*>self.gaps.data)[i]), out, end)
                out = put(self.spelling(token, form), start, end)
                if form != AS_SPELLED and token >= N_MARKS:
                    shift_case(start, out - start, True, form == UPPER)
        return data[:self.size - (end - out)]
