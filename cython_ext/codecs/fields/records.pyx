"""Codes a block: its plan, its lists, and then records, each a template and its values."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport BitCoder, fail
from ...runtime.buffer cimport Buffer
from .columns cimport ColumnState
from .formats cimport LISTED, Format, amount_of
from .header cimport code_plan
from .model cimport ValueModel
from .plan cimport TEMPLATES, Contents, Plan, PoolItem, Slot, most_words
from .values cimport WORD, Value
from .words cimport WordStore, append


@cython.final
cdef class FieldsCoder:
    cdef Plan plan
    cdef Contents contents  # None in a decoder
    cdef WordStore store
    cdef ValueModel model
    cdef uint32_t n_coded
    cdef Buffer amounts     # of all lists
    cdef Buffer values      # of one record
    cdef Buffer text

    def __cinit__(self, BitCoder coder, Plan plan, Contents contents, bytes prose):
        speller = code_plan(coder, plan, None if contents is None else contents.spelled)
        self.plan, self.contents = plan, contents
        self.store = WordStore(coder, plan, contents, speller, prose)
        self.model = ValueModel(self.store)
        self.amounts, self.values, self.text = Buffer(), Buffer(), Buffer()
        self.text.reserve(plan.size if contents is None else 1, 1)

    cdef inline int code_value(self, uint32_t column, Value* value) except -1 nogil:
        cdef PoolItem* item = NULL
        if self.n_coded == self.plan.n_values:
            fail("it has more values than it declares")
        if self.contents is not None:
            item = self.contents.item((<uint32_t*>self.contents.cells.data)[self.n_coded])
        self.n_coded += 1
        cdef double bits = self.model.coder.bits
        self.model.code(column, item, value)
        cdef ColumnState* state = self.model.columns.states + column
        state.bits += self.model.coder.bits - bits
        return 0

    cdef int code_lists(self) except -1 nogil:
        cdef uint64_t n_listed = 0
        cdef uint32_t form, rank
        cdef Format* format
        cdef Value value
        for form in range(self.plan.n_formats):
            n_listed += self.plan.format(form).n_listed
        if n_listed > most_words(self.plan.size):
            fail("its lists are too long")
        cdef double* amounts = <double*>self.amounts.reset(n_listed, sizeof(double))
        for form in range(self.plan.n_formats):
            self.plan.format(form).amounts = amounts
            amounts += self.plan.format(form).n_listed
        for form in range(self.plan.n_formats):
            format = self.plan.format(form)
            for rank in range(format.n_listed):
                self.code_value(format.list_column, &value)
                if value.form == WORD or self.plan.format(value.form).kind == LISTED:
                    fail("a list holds something other than a number")
                (<double*>format.amounts)[rank] = amount_of(
                    self.plan.format(value.form), value.number
                )
                self.store.write(value, self.text)
                format.pattern = self.store.add(
                    <uint8_t*>self.text.data, self.text.size
                ) - rank
                self.text.size = 0
        return 0

    cdef int code_record(self) except -1 nogil:
        cdef Value template
        self.code_value(TEMPLATES, &template)
        if template.form != WORD or <uint64_t>template.number >= self.plan.n_templates:
            fail("it has an unknown template")
        cdef Slot* slots = self.plan.slots_of(template.number)
        cdef uint32_t n_slots = self.plan.slots_of(template.number + 1) - slots, at = 0, i
        self.values.hold(n_slots, sizeof(Value))
        cdef Value* values = <Value*>self.values.data
        for i in range(n_slots):
            self.code_value(slots[slots[i].due].column, values + slots[i].due)
        if self.contents is not None:
            return 0
        cdef const uint8_t* text = self.plan.templates.spelling(template.number)
        for i in range(n_slots):
            append(self.text, text + at, slots[i].end - at)
            self.store.write(values[i], self.text)
            at = slots[i].end + 1
            self.check_size()
        append(self.text, text + at, self.plan.templates.size_of(template.number) - at)
        return self.check_size()

    cdef inline int check_size(self) except -1 nogil:
        return fail("it is longer than it declares") if self.text.size > self.plan.size else 0

    cdef int code(self) except -1:
        with nogil:
            self.code_lists()
            while self.n_coded < self.plan.n_values:
                self.code_record()
        return 0


def write_records(BitCoder coder not None, Plan plan not None, Contents contents not None):
    """Return the prose, which is left for another codec, and each column's bits if the coder only
    measures. It uses up the plan and the contents."""
    cdef FieldsCoder records = FieldsCoder(coder, plan, contents, b"")
    records.code()
    bits = [records.model.columns.states[column].bits for column in range(plan.n_columns)]
    return bytes(records.store.prose), bits


def read_records(BitCoder coder not None, uint32_t size, bytes prose not None, bint is_deep):
    """Return the block."""
    cdef FieldsCoder records = FieldsCoder(coder, Plan(size, is_deep), None, prose)
    records.code()
    if records.text.size != size:
        fail("it is shorter than it declares")
    return bytes(records.text)
