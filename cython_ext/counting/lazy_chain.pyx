"""A chain of long histories, most of which never recur.

A history that has occurred once has only one token to show, and so have all that extend it. They
get no tables until it occurs again, and the text is kept so that they can be made then. Every
prediction is that of the plain chain.
"""

cimport cython
from libc.stdint cimport uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.journal cimport Journal
from .schemes cimport MAX_ORDER, Scheme, child


cdef enum Event:
    COUNTED
    PASSED
    RESTART


cdef struct LoggedEvent:
    uint32_t token
    Event event


@cython.final
cdef class LazyChain(Scheme):
    cdef int order
    cdef Buffer past
    cdef Buffer only_times  # for each table that has applied just once, that moment; else 0

    def __init__(self, int order):
        if not 0 <= order <= MAX_ORDER:
            raise ValueError("the order is out of range")
        Scheme.__init__(self)
        self.order, self.chained, self.past, self.only_times = order, True, Buffer(), Buffer()

    cdef int advance(self, uint32_t token, uint64_t occurrences, bint counted) except -1 nogil:
        cdef uint64_t now = note(self, token, COUNTED if counted else PASSED)
        cdef int known = min(self.length + self.n_deferred, self.order), length = 1, k
        cdef uint32_t[MAX_ORDER + 1] longer  # apart, so that a failure leaves a sound path
        self.only_times.hold(self.n_tables + 2 * self.order, sizeof(uint64_t))
        cdef uint64_t* only_times = <uint64_t*>self.only_times.data
        self.n_pending = 0
        for k in range(min(self.length, self.order)):
            if k and only_times[self.path[k]]:
                if only_times[self.path[k]] == now:
                    break
                catch_up(self, self.path[k])
            longer[length] = extend(self, self.path[k], token, now)
            length += 1
        for k in range(1, length):
            self.path[k] = longer[k]
        self.length, self.n_deferred = length, known + 1 - length
        return 0

    cdef int restart(self) except -1 nogil:
        if self.length > 1:
            note(self, 0, RESTART)
        self.n_deferred = 0
        return Scheme.restart(self)

    cdef int save(self, Journal journal) except -1:
        journal.save(None, &self.n_deferred, sizeof(self.n_deferred))
        journal.save_size(self.past)
        journal.save_size(self.only_times)
        return Scheme.save(self, journal)


cdef inline uint64_t note(LazyChain self, uint32_t token, Event event) except? 0 nogil:
    (<LoggedEvent*>self.past.extend(1, sizeof(LoggedEvent)))[0] = LoggedEvent(token, event)
    return self.past.size // sizeof(LoggedEvent) - 1


cdef inline uint32_t extend(
    LazyChain self, uint32_t table, uint32_t token, uint64_t time
) except 0 nogil:
    """The table that applies after `table` has met `token` at this time."""
    cdef size_t n_tables = self.n_tables
    cdef uint32_t longer = child(self, table, token)
    if longer == n_tables:
        (<uint64_t*>self.only_times.data)[longer] = time + 1
    return longer


cdef inline int catch_up(LazyChain self, uint32_t table) except -1 nogil:
    """Make the table that followed the one earlier occurrence of this one."""
    cdef uint64_t* time = <uint64_t*>self.only_times.data + table
    cdef const LoggedEvent* then = <LoggedEvent*>self.past.data + time[0]
    if then[0].event != RESTART:
        self.pending_tables[self.n_pending] = extend(self, table, then[0].token, time[0])
        self.pending_tokens[self.n_pending] = then[1].token
        self.n_pending += then[1].event == COUNTED
    if self.journal is not None:
        self.journal.save(self.only_times, time, sizeof(uint64_t))
    time[0] = 0
    return 0
