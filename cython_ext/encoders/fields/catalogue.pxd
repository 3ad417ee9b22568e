# Numbers the formats that the pools ask for, each once.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ...codecs.fields.formats cimport LONGEST_PATTERN, Format, unit_of
from ...codecs.fields.plan cimport Plan, most_columns
from ...codecs.fields.values cimport WORD
from ...runtime.string_table cimport StringTable


cdef struct Candidate:
    # A format with its pattern. Equal ones have equal bytes, up to the pattern's end.
    Format format
    uint32_t size
    uint8_t pattern[LONGEST_PATTERN + 8]


cdef inline void start_candidate(
    Candidate* candidate, uint32_t kind, const uint8_t* pattern, uint32_t size
) noexcept nogil:
    memset(&candidate.format, 0, sizeof(Format))
    candidate.format.kind, candidate.format.step, candidate.size = kind, 1, size
    memcpy(candidate.pattern, pattern, size)


cdef inline int intern_candidate(StringTable table, const Candidate* candidate) except -1 nogil:
    return table.intern(
        <uint8_t*>candidate, candidate.pattern + candidate.size - <uint8_t*>candidate
    )


cdef inline int form_of(
    Plan plan, StringTable catalogue, const Candidate* candidate
) except -1 nogil:
    """The form of a candidate, or WORD if there is no room for another."""
    cdef uint32_t form = 1 + intern_candidate(catalogue, candidate)
    cdef Format* format
    if form >= most_columns(plan.size) // 2:  # the rest are for lists
        return WORD
    if form == plan.n_formats:
        format = <Format*>plan.formats.extend(1, sizeof(Format))
        format[0] = candidate.format
        format.unit = unit_of(format)
        plan.words.append(candidate.pattern, candidate.size)
        plan.n_formats += 1
    return form
