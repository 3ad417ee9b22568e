# Numbers the formats that the pools ask for, each once.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ...codecs.fields.formats cimport LONGEST_PATTERN, Format, unit_of
from ...codecs.fields.plan cimport Plan, most_columns
from ...codecs.fields.values cimport WORD
from ...runtime.string_table cimport StringTable


cdef struct Sketch:
    # A format with its pattern. Equal ones have equal bytes, up to the pattern's end.
    Format format
    uint32_t size
    uint8_t pattern[LONGEST_PATTERN + 8]


cdef inline void start_sketch(
    Sketch* sketch, uint32_t kind, const uint8_t* pattern, uint32_t size
) noexcept nogil:
    memset(&sketch.format, 0, sizeof(Format))
    sketch.format.kind, sketch.format.step, sketch.size = kind, 1, size
    memcpy(sketch.pattern, pattern, size)


cdef inline int intern_sketch(StringTable table, const Sketch* sketch) except -1 nogil:
    return table.intern(<uint8_t*>sketch, sketch.pattern + sketch.size - <uint8_t*>sketch)


cdef inline int form_of(Plan plan, StringTable catalogue, const Sketch* sketch) except -1 nogil:
    """The form of a sketch, or WORD if there is no room for another."""
    cdef uint32_t form = 1 + intern_sketch(catalogue, sketch)
    cdef Format* format
    if form >= most_columns(plan.size) // 2:  # the rest are for lists
        return WORD
    if form == plan.n_formats:
        format = <Format*>plan.formats.extend(1, sizeof(Format))
        format[0] = sketch.format
        format.unit = unit_of(format)
        plan.words.append(sketch.pattern, sketch.size)
        plan.n_formats += 1
    return form
