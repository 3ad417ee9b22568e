# Prints bytes as runs of base64, in groups of four digits, between the parts of another text.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from .bits cimport store64
from .sequence cimport TAG_BITS, Sequence

cdef enum:
    N_LINE_ENDS = 4


cdef struct Base64Run:
    uint32_t gap       # bytes of the other text before it
    uint32_t n_groups
    uint32_t layout    # the groups in a line, or 0, times N_LINE_ENDS, plus the kind of line end


cdef struct RunLists:
    Sequence gaps
    Sequence sizes
    Sequence layouts


cdef inline const char* base64_digits() noexcept nogil:
    return b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


cdef inline const char* line_end(uint32_t layout) noexcept nogil:
    """It has `line_end_size` bytes."""
    return <const char*>b"\n \r \r\n\\n" + 2 * (layout % N_LINE_ENDS)


cdef inline size_t line_end_size(uint32_t layout) noexcept nogil:
    return 1 + layout % N_LINE_ENDS // 2


cdef inline uint64_t printed_size(Base64Run run) noexcept nogil:
    cdef size_t line_groups = run.layout // N_LINE_ENDS
    cdef size_t n_line_ends = (run.n_groups - 1) // line_groups if line_groups else 0
    return 4ULL * run.n_groups + n_line_ends * line_end_size(run.layout)


cdef inline Base64Run run_at(const RunLists* lists, size_t i) noexcept nogil:
    return Base64Run(
        lists.gaps.entries[i] >> TAG_BITS, (lists.sizes.entries[i] >> TAG_BITS) + 1,
        lists.layouts.entries[i] >> TAG_BITS,
    )


cdef inline uint8_t* put_run(uint8_t* out, const uint8_t* data, Base64Run run) noexcept nogil:
    """This may spoil 4 bytes after those that it writes."""
    cdef const uint8_t* digits = <const uint8_t*>base64_digits()
    cdef size_t line_groups = run.layout // N_LINE_ENDS or run.n_groups, left = line_groups, bits
    for _ in range(run.n_groups):
        if left == 0:
            memcpy(out, line_end(run.layout), 2)
            out, left = out + line_end_size(run.layout), line_groups
        bits = data[0] << 16 | data[1] << 8 | data[2]
        store64(
            out,
            digits[bits >> 18] | digits[bits >> 12 & 63] << 8 | digits[bits >> 6 & 63] << 16
            | digits[bits & 63] << 24,
        )
        out, data, left = out + 4, data + 3, left - 1
    return out
