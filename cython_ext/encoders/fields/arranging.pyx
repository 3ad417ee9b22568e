"""Arranges a block for coding: which words are prose, and in what order a record's values go."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ...codecs.fields.plan cimport N_TURNS, TEMPLATES, Slot
from ...codecs.fields.values cimport WORD, bit_length
from ...codecs.fields.words cimport END
from ...mixing.bit_coder cimport tick
from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable
from .sheet cimport Sheet

cdef enum:
    SHORTEST_PHRASE = 12  # bytes, on average
    LONGEST_WORD = 24     # likewise
    LONGEST_CODE = 5      # likewise
    MUCH_PROSE = 1 << 20  # bytes, on which the word model gains more than it loses
    FEW_NUMBERS = 24      # so few are a category


cdef struct WordStats:
    size_t n_words, n_bytes
    size_t n_alike  # bytes that the word before has in the same place
    uint32_t counts[256]


cdef int count_words(Sheet sheet, uint32_t pool, WordStats* stats) except -1 nogil:
    cdef uint32_t size, last_size = 0, item, i
    cdef const uint8_t* word
    cdef const uint8_t* last = NULL
    memset(stats, 0, sizeof(WordStats))
    for item in range(sheet.first_item(pool), sheet.first_item(pool + 1)):
        if sheet.contents.item(item).value.form == WORD:
            tick(sheet.coder)
            word, size = sheet.spelling(item), sheet.size_of(item)
            stats.n_words += 1
            stats.n_bytes += size
            for i in range(size):
                stats.counts[word[i]] += 1
            for i in range(min(size, last_size)):
                stats.n_alike += word[i] == last[i]
            last, last_size = word, size
    return 0


cdef bint reads_as_prose(const WordStats* stats) noexcept nogil:
    return (stats.n_bytes > SHORTEST_PHRASE * stats.n_words + 1000
            and LONGEST_WORD * stats.counts[c" "] > stats.n_bytes > 3 * stats.n_alike)


cdef Py_ssize_t mark_prose(Sheet sheet, size_t least, double most_apart) except -1 nogil:
    """Return its size. There is none if it is small, or no byte is free to end its words.

    Nor is there if the other text is over `most_apart` times its size. A row's fields repeat parts
    of each other, which only one model for them all can see.
    """
    cdef WordStats stats
    cdef bint[256] is_used
    cdef size_t size = 0, n_apart = 0
    cdef uint32_t pool, byte
    memset(is_used, 0, sizeof(is_used))
    for pool in range(TEMPLATES + 1, sheet.plan.n_pools):
        count_words(sheet, pool, &stats)
        sheet.plan.pool(pool).is_prose = reads_as_prose(&stats)
        if sheet.plan.pool(pool).is_prose:
            size += stats.n_bytes + stats.n_words
            for byte in range(256):
                is_used[byte] |= stats.counts[byte] > 0
        elif stats.n_bytes > LONGEST_CODE * stats.n_words:
            n_apart += stats.n_bytes
    byte = c"\n"
    while byte < 256 and is_used[byte]:
        byte += 1
    if byte < 256 and least <= size <= sheet.plan.size and (
        n_apart <= most_apart * size or size > MUCH_PROSE
    ):
        sheet.plan.prose_end = byte
        return size
    for pool in range(sheet.plan.n_pools):
        sheet.plan.pool(pool).is_prose = False
    return 0


cdef int add_spelling(Buffer spelled, StringTable table, uint32_t string) except -1 nogil:
    cdef uint32_t size = table.size_of(string), i
    cdef uint32_t* symbols = <uint32_t*>spelled.extend(size + 1, sizeof(uint32_t))
    for i in range(size):
        symbols[i] = table.spelling(string)[i]
    symbols[size] = END
    return 0


def sort_words(Sheet sheet not None, size_t least_prose, double most_apart):
    """Mark the pools of prose, gather what is left to spell, and return the sizes of both."""
    cdef Buffer spelled = sheet.contents.spelled
    cdef uint32_t pool, i
    cdef size_t n_prose
    with nogil:
        n_prose = mark_prose(sheet, least_prose, most_apart)
        for i in range(sheet.plan.words.size):
            add_spelling(spelled, sheet.plan.words, i)
        for i in range(sheet.plan.n_templates):
            add_spelling(spelled, sheet.plan.templates, i)
        for pool in range(TEMPLATES + 1, sheet.plan.n_pools):
            for i in range(sheet.first_item(pool), sheet.first_item(pool + 1)):
                if sheet.contents.item(i).value.form == WORD and not sheet.plan.pool(pool).is_prose:
                    tick(sheet.coder)
                    add_spelling(spelled, sheet.contents.strings, sheet.contents.item(i).string)
    sheet.plan.n_spelled = spelled.size // sizeof(uint32_t)
    return n_prose, sheet.plan.n_spelled


cdef bint is_measurement(Sheet sheet, uint32_t pool) noexcept nogil:
    """Or anything else that takes many values, and seldom the one above."""
    cdef uint32_t n_items = sheet.n_items(pool), n_uses = 0, n_returns = 0, item
    for item in range(sheet.first_item(pool), sheet.first_item(pool + 1)):
        n_uses += sheet.counts_of(item).uses
        n_returns += sheet.counts_of(item).returns
    if sheet.plan.pool(pool).usual_form != WORD:
        return n_items > FEW_NUMBERS
    return 3 * (n_items + n_returns) > n_uses and 8 * n_items > n_uses


cdef int reorder_cells(Sheet sheet, Buffer memory) except -1 nogil:
    cdef uint32_t cell = sheet.n_listed, template, n_slots, i
    cdef Slot* slots
    while cell < sheet.n_cells():
        tick(sheet.coder)
        template = sheet.contents.item(sheet.cells()[cell]).string
        slots = sheet.plan.slots_of(template)
        n_slots = sheet.plan.slots_of(template + 1) - slots
        cell += 1
        memcpy(memory.reset(n_slots, sizeof(uint32_t)), sheet.cells() + cell,
               n_slots * sizeof(uint32_t))
        for i in range(n_slots):
            sheet.cells()[cell + i] = (<uint32_t*>memory.data)[slots[i].due]
            sheet.columns_of_cells()[cell + i] = slots[slots[i].due].column
        cell += n_slots
    return 0


def order_columns(Sheet sheet not None, str order not None):
    """Code a record's values in another order than the text's."""
    cdef uint32_t i
    turns = [
        is_measurement(sheet, i) if order == "categories first"
        else N_TURNS - 1 - bit_length(sheet.n_items(i)) if order == "finest first"
        else bit_length(sheet.n_items(i))
        for i in range(sheet.plan.n_pools)
    ]
    for i in range(sheet.plan.n_columns):
        sheet.plan.column(i).turn = turns[sheet.plan.column(i).pool]
    cdef Buffer memory = Buffer()
    with nogil:
        sheet.plan.order_slots()
        reorder_cells(sheet, memory)
