"""The rarer choices, kept out of the hot loop."""

from libc.stdint cimport int32_t, int64_t

from ..runtime.portable_math cimport floor_log2


cdef void trim(Choices* choices, double share) noexcept nogil:
    cdef int32_t kept
    share = share if share > 1e-45 else 1e-45
    while share < 0.999:
        kept = max(<int32_t>(share * choices.size), 4 * FINE_UNITS)
        share *= <double>choices.size / kept
        choices.target = min(choices.target, kept - 1)  # changes only a damaged stream
        narrow(choices, 0, kept)


cdef int64_t choose_uniform(Choices* choices, int64_t options, int64_t option) noexcept nogil:
    cdef int64_t first = 0, low, high
    cdef int shift
    while options > 1:
        # Choose among runs of 2^shift options, which are long enough to get 128 units each.
        shift = max(floor_log2(options) - floor_log2(choices.size) + 8, 0)
        if choices.decoder:
            option = first + ((choices.target + 1) * options - 1) // choices.size
        low = (option - first) >> shift << shift
        high = low + (<int64_t>1 << shift)
        if options - low < <int64_t>2 << shift:  # the last run takes the remainder too
            low, high = (options >> shift) - 1 << shift, options
        narrow(choices, low * choices.size // options, high * choices.size // options)
        first, options = first + low, high - low
    return first if options else -1
