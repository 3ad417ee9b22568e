# The tokens on both sides of a place in a text. Layout comes after them all, so it may look ahead.

from libc.stdint cimport uint8_t, uint32_t

from .shapes cimport EDGE, TokenShape

cdef enum:
    COMMON = 1024  # symbols below this have features of their own


cdef struct TokenWindow:
    const uint32_t* tokens
    size_t n_tokens
    size_t at
    TokenShape* shapes  # by token


cdef inline uint32_t token_at(const TokenWindow* window, int offset) noexcept nogil:
    cdef size_t at = window.at + offset  # it wraps before the start
    return window.tokens[at] if at < window.n_tokens else 0


cdef inline TokenShape* shape_at(const TokenWindow* window, int offset) noexcept nogil:
    return window.shapes + token_at(window, offset)


cdef inline uint32_t kind_at(const TokenWindow* window, int offset) noexcept nogil:
    cdef size_t at = window.at + offset
    return window.shapes[window.tokens[at]].kind if at < window.n_tokens else <uint8_t>EDGE


cdef inline uint32_t common_at(const TokenWindow* window, int offset) noexcept nogil:
    """The token if it is common, or else a number for its kind and whether it is short."""
    cdef uint32_t token = token_at(window, offset)
    cdef TokenShape* shape = window.shapes + token
    return token if token < COMMON else COMMON + 2 * shape.kind + (shape.width < 3)
