# Numbers the formats that the pools ask for, each once.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ...codecs.fields.formats cimport LONGEST_PATTERN, Format, power_of_ten
from ...codecs.fields.plan cimport Plan, most_columns
from ...codecs.fields.values cimport WORD
from ...runtime.string_table cimport StringTable


cdef struct Draft:
    # A format with its pattern. Equal ones have equal bytes, up to the pattern's end.
    Format format
    uint32_t size
    uint8_t pattern[LONGEST_PATTERN + 8]


cdef inline void start_draft(
    Draft* draft, uint32_t kind, const uint8_t* pattern, uint32_t size
) noexcept nogil:
    memset(&draft.format, 0, sizeof(Format))
    draft.format.kind, draft.format.step, draft.size = kind, 1, size
    memcpy(draft.pattern, pattern, size)


cdef inline int intern_draft(StringTable table, const Draft* draft) except -1 nogil:
    return table.intern(<uint8_t*>draft, draft.pattern + draft.size - <uint8_t*>draft)


cdef inline int form_of(Plan plan, StringTable catalogue, const Draft* draft) except -1 nogil:
    """The form of a draft, or WORD if there is no room for another."""
    cdef uint32_t form = 1 + intern_draft(catalogue, draft)
    cdef Format* format
    if form >= most_columns(plan.size) // 2:  # the rest are for lists
        return WORD
    if form == plan.n_formats:
        format = <Format*>plan.formats.extend(1, sizeof(Format))
        format[0] = draft.format
        format.unit = <double>format.step / <double>power_of_ten(format.decimals)
        plan.words.append(draft.pattern, draft.size)
        plan.n_formats += 1
    return form
