# Prints bytes as base64, in groups of four digits.

from libc.stdint cimport uint8_t, uint32_t

from .bits cimport store64


cdef inline const char* base64_digits() noexcept nogil:
    return b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"


cdef inline uint32_t groups_in(uint32_t size, uint32_t line_groups) noexcept nogil:
    """A line has `line_groups` groups and a line end. With 0, there are no lines."""
    return size // (4 * line_groups + 1) * line_groups if line_groups else size // 4


cdef inline uint8_t* put_base64(
    uint8_t* out, const uint8_t* data, size_t n_groups, size_t line_groups
) noexcept nogil:
    """This may spoil 8 bytes after those that it writes."""
    cdef const uint8_t* digits = <const uint8_t*>base64_digits()
    cdef size_t left = line_groups, bits
    for _ in range(n_groups):
        bits = data[0] << 16 | data[1] << 8 | data[2]
        store64(
            out,
            digits[bits >> 18] | digits[bits >> 12 & 63] << 8 | digits[bits >> 6 & 63] << 16
            | digits[bits & 63] << 24 | <unsigned long long>c"\n" << 32,
        )
        out, data, left = out + 4, data + 3, left - 1
        if left == 0:
            out, left = out + 1, line_groups
    return out
