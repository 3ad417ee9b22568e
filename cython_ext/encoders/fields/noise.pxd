# Finds pools of random hexadecimal ids, such as UUIDs and digests.

from libc.stdint cimport uint8_t, uint32_t

from ...codecs.fields.formats cimport (
    FIRST_LITERAL,
    LONGEST_PATTERN,
    NIBBLE,
    NOISE,
    UPPER_NIBBLE,
    VARIANT,
)
from ...mixing.bit_coder cimport tick
from ...runtime.string_table cimport StringTable
from .catalogue cimport Candidate, form_of, start_candidate
from .letters cimport is_digit, is_hex
from .sheet cimport Sheet

cdef enum:
    LEAST_NIBBLES = 16
    ENOUGH_IDS = 8  # to tell which digits never change


cdef struct Digit:
    # One place in the ids.
    bint varies, is_variant
    uint32_t n_repeats  # of the digit in the id before


cdef inline bint fits(Sheet sheet, uint32_t item, const Candidate* candidate) noexcept nogil:
    cdef const uint8_t* id = sheet.spelling(item)
    cdef uint32_t i
    if sheet.size_of(item) != candidate.size:
        return False
    for i in range(candidate.size):
        if not (
            id[i] == candidate.pattern[i] if candidate.pattern[i] >= FIRST_LITERAL
            else is_digit(id[i])
            or is_hex(id[i]) and (id[i] < c"a") == (candidate.pattern[i] != NIBBLE)
        ):
            return False
    return True


cdef inline bint propose_noise(
    const uint8_t* id, uint32_t size, Candidate* candidate
) noexcept nogil:
    """Make a nibble of each digit in a run of two or more, if there are enough and some letters."""
    cdef uint32_t n_nibbles = 0, n_letters = 0, n_upper = 0, i
    if not LEAST_NIBBLES <= size <= LONGEST_PATTERN:
        return False
    start_candidate(candidate, NOISE, id, size)
    for i in range(size):
        if id[i] < FIRST_LITERAL:
            return False
        if is_hex(id[i]) and (i and is_hex(id[i - 1]) or i + 1 < size and is_hex(id[i + 1])):
            candidate.pattern[i] = NIBBLE
            n_nibbles += 1
            n_letters += not is_digit(id[i])
            n_upper += c"A" <= id[i] <= c"F"
    for i in range(size):
        if candidate.pattern[i] == NIBBLE and 2 * n_upper > n_letters:
            candidate.pattern[i] = UPPER_NIBBLE
    return n_nibbles >= LEAST_NIBBLES and n_letters and 4 * n_nibbles > 3 * size


cdef inline bint find_noise(Sheet sheet, StringTable catalogue, uint32_t pool) except -1 nogil:
    """Give a form of noise to the items of a pool, if they are random ids. Say whether they are."""
    cdef uint32_t first = sheet.first_item(pool), end = sheet.first_item(pool + 1)
    cdef uint32_t middle = (first + end) // 2, n_ids = 0, n_repeats = 0, n_varying = 0, item, i
    cdef const uint8_t* model = sheet.spelling(middle)
    cdef const uint8_t* before = model
    cdef const uint8_t* id
    cdef Candidate loose, tight
    cdef Digit[LONGEST_PATTERN] digits
    if not propose_noise(model, sheet.size_of(middle), &loose):
        return False
    for i in range(loose.size):
        digits[i] = Digit(False, loose.pattern[i] == NIBBLE, 0)
    for item in range(first, end):
        tick(sheet.coder)
        if fits(sheet, item, &loose):
            id, n_ids = sheet.spelling(item), n_ids + 1
            for i in range(loose.size):
                digits[i].varies |= id[i] != model[i]
                digits[i].is_variant &= id[i] in b"89ab"
                digits[i].n_repeats += id[i] == before[i]
            before = id
    tight = loose
    for i in range(loose.size):
        if digits[i].varies:
            n_varying, n_repeats = n_varying + 1, n_repeats + digits[i].n_repeats
        if n_ids >= ENOUGH_IDS and not digits[i].varies:
            tight.pattern[i] = model[i]
        elif n_ids >= ENOUGH_IDS and digits[i].is_variant:
            tight.pattern[i] = VARIANT
    if 2 * n_ids < end - first or n_ids >= ENOUGH_IDS and 6 * n_repeats > n_ids * n_varying:
        return False
    cdef uint32_t form = form_of(sheet.plan, catalogue, &tight)
    for item in range(first, end):
        if fits(sheet, item, &loose):
            sheet.contents.item(item).value.form = form
    return True
