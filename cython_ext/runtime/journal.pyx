"""Each record is the old bytes and then a label, so the journal reads backwards."""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from .buffer cimport Buffer
from .int_map cimport IntMap


cdef struct Label:
    void* owner     # a Buffer or NULL; or, if there are no bytes, an IntMap or NULL
    uint64_t where  # the offset in that buffer, the address, or the key
    size_t size


@cython.final
cdef class Journal:
    def __cinit__(self):
        self.records = Buffer()

    cdef int save(self, Buffer buffer, const void* place, size_t size) except -1 nogil:
        self.make_room(1, size)
        self.record(buffer, place, size)
        return 0

    cdef int make_room(self, size_t saves, size_t size) except -1 nogil:
        size += saves * sizeof(Label)
        if size > self.records.capacity - self.records.size:
            self.records.reserve(size, 1)
        return 0

    cdef void record(self, Buffer buffer, const void* place, size_t size) noexcept nogil:
        cdef Label label = Label(NULL, <size_t>place, size)
        if buffer is not None and size:
            label = Label(<void*>buffer, <char*>place - buffer.data, size)
        write(self.records, place, size)
        write(self.records, &label, sizeof(Label))

    cdef int save_key(self, IntMap map, uint64_t key) except -1 nogil:
        cdef Label label = Label(<void*>map, key, 0)
        self.make_room(1, 0)
        write(self.records, &label, sizeof(Label))
        return 0

    cdef void rewind(self) noexcept nogil:
        cdef Label label
        while self.records.size:
            read(self.records, &label, sizeof(Label))
            if label.owner == NULL:
                read(self.records, <void*><size_t>label.where, label.size)
            elif label.size:
                read(self.records, (<Buffer>label.owner).data + label.where, label.size)
            else:
                (<IntMap>label.owner).discard(label.where)


cdef inline void write(Buffer records, const void* source, size_t size) noexcept nogil:
    memcpy(records.data + records.size, source, size)
    records.size += size


cdef inline void read(Buffer records, void* target, size_t size) noexcept nogil:
    records.size -= size
    memcpy(target, records.data + records.size, size)
