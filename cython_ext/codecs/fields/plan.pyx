"""The tables of a plan, and the values that an encoder hands over with it."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from ...mixing.bit_coder cimport fail
from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable


@cython.final
cdef class Plan:
    def __cinit__(self, uint32_t size, bint is_deep):
        self.size, self.is_deep = size, is_deep
        self.formats, self.recipes = Buffer(), Buffer()
        self.columns, self.pools = Buffer(), Buffer()
        self.templates, self.words = StringTable(), StringTable()
        self.slots, self.first_slots = Buffer(), Buffer()
        self.slots.reserve(1, sizeof(Slot))
        self.first_slots.reset(1, sizeof(uint32_t))

    cdef Slot* add_slots(self, const uint8_t* template, uint32_t size) except NULL nogil:
        cdef uint32_t first = self.slots.size // sizeof(Slot), i
        for i in range(size):
            if template[i] == HOLE:
                if self.slots.size == most_slots(self.size) * sizeof(Slot):
                    fail("its templates have too many holes")
                (<Slot*>self.slots.extend(1, sizeof(Slot))).end = i
        (<uint32_t*>self.first_slots.extend(1, sizeof(uint32_t)))[0] = (
            self.slots.size // sizeof(Slot)
        )
        return <Slot*>self.slots.data + first

    cdef void order_slots(self) noexcept nogil:
        cdef uint32_t[N_TURNS + 1] starts
        cdef uint32_t template, n_slots, turn, i
        cdef Slot* slots
        for template in range(self.n_templates):
            slots = self.slots_of(template)
            n_slots = self.slots_of(template + 1) - slots
            memset(starts, 0, sizeof(starts))
            for i in range(n_slots):
                starts[self.column(slots[i].column).turn + 1] += 1
            for turn in range(N_TURNS):
                starts[turn + 1] += starts[turn]
            for i in range(n_slots):
                turn = self.column(slots[i].column).turn
                slots[starts[turn]].due = i
                starts[turn] += 1


@cython.final
cdef class Contents:
    def __cinit__(self):
        self.strings, self.items = StringTable(), Buffer()
        self.cells, self.spelled = Buffer(), Buffer()
