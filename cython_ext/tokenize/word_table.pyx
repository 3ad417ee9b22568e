"""Cuts text into tokens by a table of character classes, and numbers them by first appearance."""

cimport cython
from cpython.unicode cimport PyUnicode_4BYTE_KIND, PyUnicode_FromKindAndData
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport hash_seed

from copy import deepcopy


cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    void* PyUnicode_DATA(object text)


ctypedef fused Char:
    uint8_t
    uint16_t
    uint32_t

# The same numbers as CharClass in lsazip.text.splitters.
cdef enum:
    UNKNOWN, SPACE, SINGLE, LEADER, JOINER, RUN, LETTER

cdef size_t CODE_POINTS = 0x110000
cdef size_t MAX_TYPES = 1 << 31
cdef uint64_t SEED = hash_seed()
cdef uint64_t GOLDEN = 0x9E3779B97F4A7C15ULL


cdef struct Slot:
    uint32_t hash
    uint32_t number  # the id plus one; 0 marks an empty slot


@cython.final
cdef class WordTable:
    """Holds the GIL throughout, and runs no Python code while it changes."""
    cdef Buffer letters  # uint32: the spellings, one after another
    cdef Buffer bounds   # size_t: spelling i is letters[bounds[i]:bounds[i + 1]]
    cdef Buffer slots    # Slot: open addressing, at most half full
    cdef size_t size
    cdef size_t mask

    def __cinit__(self):
        self.letters, self.bounds, self.slots = Buffer(), Buffer(), Buffer()
        self.bounds.reset(1, sizeof(size_t))
        self.slots.reset(256, sizeof(Slot))
        self.mask = 255

    def __len__(self):
        return self.size

    def __reduce__(self):
        return WordTable, (), [self.spelling(number) for number in range(self.size)]

    def __setstate__(self, list spellings not None):
        cdef const uint32_t[::1] codes
        for spelling in spellings:
            codes = memoryview(spelling.encode("utf-32", "surrogatepass")).cast("I")[1:]
            intern(self, <uint32_t*>&codes[0], codes.shape[0])

    def copy(self):
        cdef WordTable twin = WordTable()
        twin.letters, twin.bounds, twin.slots = deepcopy((self.letters, self.bounds, self.slots))
        twin.size, twin.mask = self.size, self.mask
        return twin

    def spelling(self, size_t number):
        if number >= self.size:
            raise IndexError(f"no token has the id {number}")
        cdef size_t* bounds = <size_t*>self.bounds.data + number
        return PyUnicode_FromKindAndData(
            PyUnicode_4BYTE_KIND, <uint32_t*>self.letters.data + bounds[0], bounds[1] - bounds[0]
        )

    def scan(
        self,
        str text not None,
        uint8_t[::1] classes not None,
        classify,
        uint32_t[::1] ids not None,
        int64_t[::1] starts not None,
    ):
        """Write the id and the start of each token of `text`, and return how many there are.

        `classes` caches `classify(character)` for every code point.
        """
        cdef Py_ssize_t length = len(text)
        if <size_t>classes.shape[0] != CODE_POINTS or min(len(ids), len(starts)) < length:
            raise ValueError("an array is too short")
        if length == 0:
            return 0
        cdef void* data = PyUnicode_DATA(text)
        cdef int width = PyUnicode_KIND(text)
        if width == 1:
            return scan(self, <uint8_t*>data, length, &classes[0], classify, &ids[0], &starts[0])
        if width == 2:
            return scan(self, <uint16_t*>data, length, &classes[0], classify, &ids[0], &starts[0])
        return scan(self, <uint32_t*>data, length, &classes[0], classify, &ids[0], &starts[0])

    cdef int grow(self) except -1:
        if self.size >= MAX_TYPES:
            raise MemoryError
        cdef Buffer grown = Buffer()
        cdef size_t mask = 2 * self.mask + 1, i, place
        cdef Slot* slots = <Slot*>grown.reset(mask + 1, sizeof(Slot))
        cdef Slot* old = <Slot*>self.slots.data
        for i in range(self.mask + 1):
            if old[i].number:
                place = old[i].hash & mask
                while slots[place].number:
                    place = (place + 1) & mask
                slots[place] = old[i]
        self.slots, self.mask = grown, mask
        return 0


cdef Py_ssize_t scan(
    WordTable table,
    Char* text,
    Py_ssize_t length,
    uint8_t* classes,
    classify,
    uint32_t* ids,
    int64_t* starts,
) except -1:
    cdef Py_ssize_t count = 0, at, start
    cdef uint8_t kind
    for at in range(length):
        if classes[text[at]] == UNKNOWN:
            classes[text[at]] = classify(chr(text[at]))
    at = 0
    while at < length:
        start, kind = at, classes[text[at]]
        at += 1
        if kind == SPACE:
            continue
        if kind >= RUN:
            at = run_end(text, at, length, classes)
        elif kind == LEADER and at < length:
            at += 1
        ids[count], starts[count] = intern(table, text + start, at - start), start
        count += 1
    return count


cdef inline Py_ssize_t run_end(
    Char* text, Py_ssize_t at, Py_ssize_t length, const uint8_t* classes
) noexcept:
    while True:
        while at < length and classes[text[at]] >= RUN:
            at += 1
        if at + 1 >= length or classes[text[at]] != JOINER:
            return at
        if classes[text[at - 1]] != LETTER or classes[text[at + 1]] != LETTER:
            return at
        at += 2


cdef inline int64_t intern(WordTable table, Char* token, size_t length) except -1:
    cdef uint64_t mixed = length + SEED
    cdef size_t i
    for i in range(length):
        mixed = ((mixed << 23 | mixed >> 41) ^ token[i]) * GOLDEN
    cdef uint32_t hash = mixed >> 32
    if 2 * table.size > table.mask:
        table.grow()
    cdef Slot* slots = <Slot*>table.slots.data
    cdef size_t place = hash & table.mask
    while slots[place].number:
        if slots[place].hash == hash and spelled(table, slots[place].number - 1, token, length):
            return slots[place].number - 1
        place = (place + 1) & table.mask

    table.bounds.reserve(1, sizeof(size_t))  # so that a failure changes nothing
    cdef uint32_t* letters = <uint32_t*>table.letters.extend(length, sizeof(uint32_t))
    for i in range(length):
        letters[i] = token[i]
    (<size_t*>table.bounds.extend(1, sizeof(size_t)))[0] = table.letters.size // sizeof(uint32_t)
    table.size += 1
    slots[place] = Slot(hash, table.size)
    return table.size - 1


cdef inline bint spelled(WordTable table, size_t number, Char* token, size_t length) noexcept:
    cdef size_t* bounds = <size_t*>table.bounds.data + number
    cdef uint32_t* letters = <uint32_t*>table.letters.data + bounds[0]
    cdef size_t i
    if bounds[1] - bounds[0] != length:
        return False
    for i in range(length):
        if letters[i] != token[i]:
            return False
    return True
