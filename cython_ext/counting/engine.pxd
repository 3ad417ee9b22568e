# A count-based model: tables, a rule and a scheme. Measuring, encoding and decoding all
# handle a token by `prepare`, `locate` and `learn`.

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from .rule cimport Rule
from .schemes cimport MAX_ORDER, Scheme
from .tables cimport Tables


cdef struct Sighting:
    uint32_t token
    int64_t number                 # its place in the root, or ABSENT
    int64_t places[MAX_ORDER + 1]  # its place in each table of the path, or ABSENT
    double chances[MAX_ORDER + 1]  # its probability, up to each table of the path
    int first_changed              # set by `learn`: the shortest context that counted it


@cython.final
cdef class Engine:
    cdef readonly Tables tables
    cdef Rule rule
    cdef readonly Scheme scheme

    # Refresh the stale tables of the path. Returns a bit for each position that was.
    cdef int prepare(self) except -1 nogil
    cdef void locate(self, uint32_t token, int64_t number, Sighting* sighting) noexcept nogil
    # Count the token. Until `advance`, the scheme's path stays as it was.
    cdef int learn(self, Sighting* sighting) except -1 nogil
    cdef int advance(self, const Sighting* sighting) except -1 nogil
