"""What the one-pass model has learnt, from and to the arrays that a dictionary stores."""

cimport cython
from libc.stdint cimport int16_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from ...mixing.hashing cimport aligned_table
from ...mixing.histories cimport N_HISTORIES, HistoryTables, fill_history_tables
from ...mixing.mixer cimport ODDS_PER_NAT
from ...runtime.buffer cimport Buffer
from .byte_tree cimport grow_byte_tree
from .indexed_text cimport IndexedText
from .line_state cimport N_FIELDS, Schema
from .mixer cimport BY_GUESS, BY_SEEN, FIRST_GUESS, N_INPUTS, N_SETS
from .sparse_table cimport LINE_ENTRIES, SparseTable

cdef enum:
    N_LOGITS = 2 * N_INPUTS * N_HISTORIES
    N_WEIGHTS = N_LOGITS + N_SETS * N_INPUTS
    LONGEST_ARRAY = 1 << 30

FIELDS = N_FIELDS
LINE_BYTES = 2 * LINE_ENTRIES


cdef inline float unit_of(size_t i) noexcept nogil:
    """What a stored weight counts in: a power of two, so that the product is exact."""
    return 1.0 / 1024 if i < N_LOGITS else 1.0 / 32


cdef void* stretched(
    Buffer memory, const void* items, size_t* count, size_t item_size, size_t size
) except NULL:
    """A copy of a hashed table in up to `size` bytes, in which each key finds what it found."""
    cdef size_t copies = max(size // item_size // count[0], 1U), i
    cdef char* table = <char*>aligned_table(memory, count[0] * copies * item_size)
    for i in range(count[0] * copies if count[0] > 1 else 0):  # a single item stands for none
        memcpy(table + i * item_size, <char*>items + i // copies * item_size, item_size)
    count[0] *= copies
    return table


@cython.final
cdef class DictionaryTables:
    def __cinit__(
        self, const uint16_t[::1] frequencies not None, const uint8_t[::1] schema not None,
        const int16_t[::1] weights not None, const uint16_t[::1] table not None,
        const uint8_t[::1] text not None, const uint32_t[::1] index not None,
    ):
        """The last three are not copied. Any contents are safe; a wrong size is a ValueError."""
        if (frequencies.shape[0] != 256 or schema.shape[0] != sizeof(Schema)
                or weights.shape[0] != N_WEIGHTS or table.shape[0] % LINE_ENTRIES
                or min(table.shape[0], text.shape[0], index.shape[0]) == 0
                or max(table.shape[0], text.shape[0], index.shape[0]) > LONGEST_ARRAY):
            raise ValueError("an array has the wrong size")
        cdef size_t i
        grow_byte_tree(&self.tree, &frequencies[0])
        memcpy(&self.schema, &schema[0], sizeof(Schema))
        for i in range(N_WEIGHTS):
            (<float*>&self.weights)[i] = weights[i] * unit_of(i)
        self.table = SparseTable(<uint16_t*>&table[0], table.shape[0] // LINE_ENTRIES)
        self.indexed = IndexedText(
            <uint8_t*>&text[0], text.shape[0], 0, <uint32_t*>&index[0], index.shape[0]
        )
        self.owners = table, text, index

    def grow(self, size_t table_size, size_t index_size, uint32_t more_text):
        """Move to memory of its own, of about these sizes in bytes, so that it can learn."""
        cdef Buffer entries = Buffer(), text = Buffer(), index = Buffer()
        cdef SparseTable table = self.table
        cdef IndexedText indexed = self.indexed
        table.entries = <uint16_t*>stretched(
            entries, table.entries, &table.n_lines, LINE_BYTES, table_size
        )
        indexed.index = <uint32_t*>stretched(index, indexed.index, &indexed.n_keys, 4, index_size)
        indexed.capacity = indexed.size + more_text
        text.reserve(indexed.capacity, 1)
        indexed.text = <uint8_t*>memcpy(text.data, indexed.text, indexed.size)
        self.table, self.indexed = table, indexed
        self.owners, self.writable = (entries, text, index), True

    def stored_weights(self):
        cdef int16_t[N_WEIGHTS] stored
        cdef float weight
        cdef size_t i
        for i in range(N_WEIGHTS):
            weight = (<float*>&self.weights)[i] / unit_of(i)
            stored[i] = <int16_t>(min(weight, 32767) if weight > -32767 else -32767)
        return memoryview((<char*>stored)[:sizeof(stored)]).cast("h")

    def stored_contents(self):
        """Copies of the table, the text and the index."""
        return (
            memoryview((<char*>self.table.entries)[:self.table.n_lines * LINE_BYTES]).cast("H"),
            memoryview(self.indexed.text[:self.indexed.size]),
            memoryview((<char*>self.indexed.index)[:4 * self.indexed.n_keys]).cast("I"),
        )


def first_weights():
    """The stored weights of a model that has seen nothing."""
    cdef HistoryTables tables
    cdef int16_t[N_WEIGHTS] stored
    cdef int i, history
    cdef double weight
    fill_history_tables(&tables)
    for i in range(N_WEIGHTS):
        history = i % N_HISTORIES
        if i >= N_LOGITS:
            weight = 0.25 * ODDS_PER_NAT * (BY_SEEN <= (i - N_LOGITS) // N_INPUTS < BY_GUESS)
        elif i // N_HISTORIES % N_INPUTS < FIRST_GUESS:
            weight = tables.logits[history]
        else:  # a longer match is trusted more
            weight = (2 * (history & 1) - 1) * (2 + (history - 1) // 2 % 16 / 2.0) if history else 0
        stored[i] = <int16_t>(weight / unit_of(i))
    return memoryview((<char*>stored)[:sizeof(stored)]).cast("h")
