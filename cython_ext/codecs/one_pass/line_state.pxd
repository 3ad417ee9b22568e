# Where we are in a line: in which word, field and template. It gives the contexts.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...mixing.hashing cimport combine
from .indexed_text cimport ByteGuess

cdef enum:
    N_CONTEXTS = 14
    N_KNOWN = 11   # the first so many are looked up in the dictionary, the rest in the recent text
    N_FIELDS = 64  # the last stands for all later ones
    NEWLINE = 10
    QUOTE = 34


cdef struct Schema:
    # What training found out about the records.
    uint8_t usual_ending  # of a record: 0, 1 or 2 bytes of CR LF
    uint8_t has_fields
    uint8_t separators[2]
    uint8_t parents[N_FIELDS][2]  # the fields that say most about each one


cdef struct LineState:
    uint64_t recent    # the latest bytes, newest in the low bits
    uint64_t template  # likewise the latest that are not digits, at 5 bits each
    uint32_t n_digits  # since those
    uint32_t word      # a hash of the letters and digits so far, or 0
    uint32_t last_word
    uint32_t word_before
    uint32_t field
    uint32_t value     # a hash of the field so far
    bint quoted
    uint32_t values[N_FIELDS]


cdef inline bint is_digit(uint32_t byte) noexcept nogil:
    return byte - 0x30 < 10


cdef inline void pass_byte(LineState* line, const Schema* schema, uint32_t byte) noexcept nogil:
    line.recent = line.recent << 8 | byte
    if is_digit(byte):
        line.n_digits += 1
    else:
        line.template, line.n_digits = (line.template << 5) + byte, 0
    if is_digit(byte) or (byte | 0x20) - 0x61 < 26 or byte >= 0x80:
        line.word = combine(line.word, byte | 0x20 * (byte < 0x80))
    elif line.word:
        line.word_before, line.last_word, line.word = line.last_word, line.word, 0
    line.quoted ^= byte == QUOTE
    if byte == NEWLINE:
        line.field = line.value = line.quoted = line.template = 0
    elif schema.has_fields and not line.quoted and (
        byte == schema.separators[0] or byte == schema.separators[1]
    ):
        line.values[line.field], line.value = line.value, 0
        line.field += line.field < N_FIELDS - 1
    else:
        line.value = combine(line.value, byte)


cdef inline uint32_t template_key(const LineState* line) noexcept nogil:
    return combine(<uint32_t>line.template, <uint32_t>(line.template >> 32) + line.n_digits)


cdef inline void set_contexts(
    const LineState* line, const Schema* schema, const ByteGuess* guesses, uint32_t left,
    uint32_t* contexts,
) noexcept nogil:
    """`left` is the number of bytes to come, or 0 if that is unknown."""
    cdef uint32_t four = <uint32_t>line.recent, earlier = line.recent >> 32, one = four & 0xFF
    cdef uint32_t in_word = line.word if line.word else one
    cdef const uint8_t* parents = schema.parents[line.field]
    contexts[0] = combine(1 + (left << 8), one)
    contexts[1] = combine(2, four & 0xFFFF)
    contexts[2] = combine(3, four & 0xFFFFFF)
    contexts[3] = combine(4, four)
    contexts[4] = combine(5 + (earlier << 16), four)
    contexts[5] = combine(6, in_word)
    contexts[6] = combine(7 + line.last_word, in_word)
    contexts[7] = combine(template_key(line), guesses[0].byte if line.n_digits else 0)
    if schema.has_fields:
        contexts[8] = combine(line.value, line.field)
        contexts[9] = combine(contexts[8], line.values[parents[0] % N_FIELDS])
        contexts[10] = combine(contexts[9], line.values[parents[1] % N_FIELDS])
    else:
        contexts[8] = combine(8 + (earlier << 24), four)
        contexts[9] = combine(9 + line.word_before, in_word)
        contexts[10] = combine(10 + (one << 8), guesses[1].byte << 8 | min(guesses[1].strength, 5U))
    contexts[N_KNOWN] = contexts[1]
    contexts[N_KNOWN + 1] = contexts[5]
    contexts[N_KNOWN + 2] = combine(11, is_digit(one) + 2 * (line.word != 0))
