cimport cython

# Does part `part` of `n_parts` of a job, on thread number `thread`.
ctypedef void (*PartOfJob)(void* job, size_t part, size_t n_parts, size_t thread) noexcept nogil


@cython.final
cdef class ThreadTeam:
    cdef readonly size_t size
    cdef list helpers
    cdef PartOfJob work
    cdef void* job
    cdef size_t n_parts
    cdef long unclaimed
    cdef long unfinished
    cdef long dismissed

    # Return when all parts are done. No result may depend on which thread does a part.
    cdef void run(self, PartOfJob work, void* job, size_t n_parts) noexcept nogil
    cdef bint do_a_part(self, size_t thread) noexcept nogil
