"""The rarer choices, kept out of the hot loop."""

from libc.stdint cimport int32_t, int64_t


cdef void trim(Choices* choices, double share) noexcept nogil:
    cdef int32_t kept
    share = share if share > 1e-45 else 1e-45
    while share < 0.999:
        kept = max(<int32_t>(share * choices.size), 4 * FINE_UNITS)
        share *= <double>choices.size / kept
        choices.target = min(choices.target, kept - 1)  # changes only a damaged stream
        narrow(choices, 0, kept)


cdef int64_t choose_uniform(Choices* choices, int64_t options, int64_t option) noexcept nogil:
    cdef int64_t first = 0, groups, group, start
    cdef int32_t low, high
    while options > 1:
        # Up to 64 groups, whose sizes differ by at most one.
        groups = min(options, <int64_t>64)
        if choices.decoder:
            option = first + ((choices.target + 1) * options - 1) // choices.size
        group = ((option - first + 1) * groups - 1) // options
        start = group * options // groups
        low = start * choices.size // options
        high = ((group + 1) * options // groups) * choices.size // options
        first, options = first + start, (group + 1) * options // groups - start
        narrow(choices, low, high)
    return first if options else -1
