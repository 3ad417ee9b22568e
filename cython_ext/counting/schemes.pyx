"""The context schemes: chain, all, top:M and online:N."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap, MapSlot
from ..runtime.journal cimport Journal
from .tables cimport ROOT


cdef class Scheme:
    def __init__(self, uint32_t first_table=ROOT):
        self.path[0], self.length = first_table, 1
        self.n_tables, self.children = SHARED + 1, IntMap()

    def histories(self):
        """The history of token ids behind each table, or None for the shared one."""
        cdef Buffer memory = Buffer()
        cdef uint64_t* keys = <uint64_t*>memory.reset(self.n_tables, sizeof(uint64_t))
        cdef MapSlot* slots = <MapSlot*>self.children.slots.data
        cdef size_t i
        for i in range(self.children.mask + 1):
            PyErr_CheckSignals()
            keys[slots[i].value] = slots[i].key
        histories = [(), (), None]
        for i in range(SHARED + 1, self.n_tables):  # a parent is older than its children
            PyErr_CheckSignals()
            histories.append(histories[keys[i] >> 32] + (keys[i] & UINT32_MAX,))
        return histories

    cdef int advance(self, uint32_t token, uint64_t occurrences, bint counted) except -1 nogil:
        return 0

    cdef int restart(self) except -1 nogil:
        self.path[0], self.length = ROOT if self.path[0] == ROOT else START, 1
        return 0

    cdef int save(self, Journal journal) except -1:
        journal.save(None, self.path, sizeof(self.path))
        journal.save(None, &self.length, sizeof(self.length))
        return journal.save(None, &self.n_tables, sizeof(self.n_tables))


@cython.final
cdef class Histories(Scheme):
    """A table for every history of `order` tokens and, if `chained`, for the shorter ones too."""
    cdef uint32_t suffixes[MAX_ORDER + 1]  # the tables of the last 0, 1, ... tokens
    cdef int order, known

    def __init__(self, int order, bint chained):
        if not 1 <= order <= MAX_ORDER:
            raise ValueError("the order is out of range")
        Scheme.__init__(self, ROOT if chained else START)
        self.suffixes[0], self.order, self.chained = self.path[0], order, chained

    cdef int advance(self, uint32_t token, uint64_t occurrences, bint counted) except -1 nogil:
        cdef int known = min(self.known + 1, self.order), k
        cdef uint32_t[MAX_ORDER + 1] longer  # apart, so that a failure leaves a sound path
        for k in range(known, 0, -1):
            longer[k] = child(self, self.suffixes[k - 1], token)
        for k in range(1, known + 1):
            self.suffixes[k] = longer[k]
        self.known = known
        self.length = known + 1 if self.chained else 1
        for k in range(self.length):
            self.path[k] = self.suffixes[k if self.chained else known]
        return 0

    cdef int restart(self) except -1 nogil:
        self.known = 0
        return Scheme.restart(self)

    cdef int save(self, Journal journal) except -1:
        journal.save(None, self.suffixes, sizeof(self.suffixes))
        journal.save(None, &self.known, sizeof(self.known))
        return Scheme.save(self, journal)


@cython.final
cdef class Listed(Scheme):
    """A table for each of the listed tokens, and one for all others."""

    def __init__(self, listed):
        Scheme.__init__(self, START)
        for token in listed:
            child(self, START, token)

    cdef int advance(self, uint32_t token, uint64_t occurrences, bint counted) except -1 nogil:
        cdef uint32_t table = find_child(self, START, token)
        self.path[0] = table if table else SHARED
        return 0


@cython.final
cdef class Online(Scheme):
    """A token gets its own table once it has occurred `threshold` times."""
    cdef uint64_t threshold

    def __init__(self, uint64_t threshold):
        Scheme.__init__(self, START)
        self.threshold = threshold

    cdef int advance(self, uint32_t token, uint64_t occurrences, bint counted) except -1 nogil:
        self.path[0] = child(self, START, token) if occurrences >= self.threshold else SHARED
        return 0
