"""Tells the lines of bases and of quality scores in FASTA and FASTQ from the rest."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memcpy, memset

from ..codecs.sequences.lines cimport BASES, PLUS, PLUS_NAME, QUALITIES, TEXT, line_length
from ..codecs.sequences.qualities cimport LEAST_SCORE, N_SCORES
from ..runtime.buffer cimport Buffer

cdef enum:
    LEAST_BASES = 16  # in a line that follows neither a name nor other bases

cdef uint8_t[256] IS_BASE
cdef int value
for value in range(256):
    IS_BASE[value] = value in b"ACGTNacgtn."


cdef bint has_bases(const uint8_t* line, size_t length) noexcept nogil:
    """Whether nine letters in ten are bases, or the marks of unknown ones."""
    cdef size_t n_others = 0, i
    for i in range(length):
        n_others += not IS_BASE[line[i]]
        if n_others > length // 10 or n_others > 16 + i // 4:
            return False
    return length > 0


cdef bint count_scores(const uint8_t* line, size_t length, uint32_t* counts) noexcept nogil:
    """False, with nothing counted, if some byte is no score."""
    cdef bint are_scores = True
    cdef size_t i
    for i in range(length):
        are_scores &= <uint8_t>(line[i] - LEAST_SCORE) < N_SCORES
    for i in range(length * are_scores):
        counts[line[i]] += 1
    return are_scores


def classify_lines(bytes block not None):
    """The kind of each line, the lines of text joined, and how often each byte is a score."""
    cdef const uint8_t* at = block
    cdef const uint8_t* end = at + len(block)
    cdef const uint8_t* name = at
    cdef size_t name_length = 0, bases_length = 0, length, whole
    cdef uint8_t kind = TEXT
    cdef uint32_t[256] counts
    cdef Buffer kinds = Buffer(), text = Buffer()
    memset(counts, 0, sizeof(counts))
    with nogil:
        while at < end:
            length = line_length(at, end)
            whole = length + (0 if at + length == end else 1 + (at[length] == c"\r"))
            if kind in (PLUS, PLUS_NAME) and length == bases_length and (
                count_scores(at, length, counts)
            ):
                kind = QUALITIES
            elif kind == BASES and at[0] == c"+" and length == 1:
                kind = PLUS
            elif kind == BASES and at[0] == c"+" and length == name_length and (
                memcmp(at + 1, name + 1, length - 1) == 0
            ):
                kind = PLUS_NAME
            elif (length >= LEAST_BASES or kind == BASES or name[0] in b"@>") and (
                has_bases(at, length)
            ):
                kind, bases_length = BASES, length
            else:
                kind, name, name_length = TEXT, at, length
                memcpy(text.extend(whole, 1), at, whole)
            (<uint8_t*>kinds.extend(1, 1))[0] = kind
            at += whole
    return bytes(kinds), bytes(text), counts
