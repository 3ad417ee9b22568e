from libc.stdint cimport uint64_t

from ..runtime.buffer cimport Buffer
from .rule cimport CountRule


cdef struct OrderDiscounts:  # what the contexts of one length share
    uint64_t sizes[6]    # how many of their symbols have each count from 1 to 4
    double discounts[3]  # of a count of 1, of 2, and above
    double strength      # added to the escape


cdef class KneserNey(CountRule):
    cdef Buffer levels
    cdef bint modified, estimated

    cdef inline OrderDiscounts* level(self, int order) noexcept nogil:
        return <OrderDiscounts*>self.levels.data + order


cdef inline void set_discount(OrderDiscounts* level, double discount) noexcept nogil:
    level.discounts[0] = level.discounts[1] = level.discounts[2] = discount
