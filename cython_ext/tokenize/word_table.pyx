"""Cuts text into tokens by a table of character classes, and numbers them by first appearance."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.string_table cimport StringTable
from .characters cimport SPACE, UNKNOWN, Char, PyUnicode_DATA, PyUnicode_KIND, put_utf8, token_end

cdef size_t CODE_POINTS = 0x110000
cdef size_t MAX_SPELLED_BYTES = 1 << 31
cdef Py_ssize_t SLACK = 8  # a StringTable reads whole words


@cython.final
cdef class WordTable:
    """Threads may share it, since it changes in a critical section and runs no Python code there.

    A copy reads the first `n_inherited` words from the original's table, which only ever grows.
    """
    cdef StringTable inherited
    cdef StringTable own
    cdef uint32_t n_inherited

    def __init__(self, spellings=()):
        self.own = StringTable()
        for spelling in spellings:
            data = spelling.encode("utf-8", "surrogatepass")
            padded = data + bytes(SLACK)
            number(self, <bytes>padded, len(data))

    def __len__(self):
        return self.n_inherited + self.own.size

    def __reduce__(self):
        return WordTable, ([self.spelling(id) for id in range(len(self))],)

    def copy(self):
        cdef WordTable twin
        if self.n_inherited:
            twin = WordTable(map(self.spelling, range(self.n_inherited, len(self))))
            twin.inherited, twin.n_inherited = self.inherited, self.n_inherited
        else:
            twin = WordTable()
            with cython.critical_section(self.own):
                twin.inherited, twin.n_inherited = self.own, self.own.size
        return twin

    cdef inline StringTable guard(self):
        """One object locks the original and all its copies."""
        return self.inherited if self.n_inherited else self.own

    cdef inline bytes utf8(self, size_t id):
        if id >= self.n_inherited + self.own.size:
            raise IndexError(f"no token has the id {id}")
        cdef StringTable table = self.inherited
        if id >= self.n_inherited:
            table, id = self.own, id - self.n_inherited
        with cython.critical_section(self.guard()):
            return (<char*>table.spelling(id))[:table.size_of(id)]

    def spelling(self, size_t id):
        return self.utf8(id).decode("utf-8", "surrogatepass")

    def encoded(self, const uint32_t[::1] ids not None, bytes prefix not None):
        """The spelling of each id in UTF-8, after `prefix`."""
        cdef uint32_t id
        return [prefix + self.utf8(id) for id in ids]

    def number(self, str text not None, const int64_t[:] starts, const int64_t[:] ends,
               uint32_t[::1] ids not None):
        """Write the id of the token that lies between each start and its end."""
        cdef Buffer scratch = Buffer()
        cdef Py_ssize_t i, at
        cdef uint32_t code
        cdef size_t size
        for i in range(min(len(ids), len(starts), len(ends))):
            if not 0 <= starts[i] <= ends[i] <= len(text):
                raise ValueError("a token lies outside its text")
            scratch.reserve(4 * (ends[i] - starts[i]) + SLACK, 1)
            size = 0
            for at in range(starts[i], ends[i]):
                code = text[at]
                size += put_utf8(&code, 1, <uint8_t*>scratch.data + size)
            ids[i] = number(self, <uint8_t*>scratch.data, size)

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


cdef Py_ssize_t scan(
    WordTable table,
    Char* text,
    Py_ssize_t length,
    uint8_t* classes,
    classify,
    uint32_t* ids,
    int64_t* starts,
) except -1:
    cdef Py_ssize_t count = 0, at, end
    cdef uint32_t all_bits = 0
    for at in range(length):
        all_bits |= text[at]
        if classes[text[at]] == UNKNOWN:
            classes[text[at]] = classify(chr(text[at]))
    cdef Buffer scratch = Buffer()
    scratch.reserve(4 * length + SLACK, 1)
    cdef uint8_t* spelled = <uint8_t*>scratch.data
    at = 0
    with cython.critical_section(table.guard()):
        while at < length:
            if classes[text[at]] == SPACE:
                at += 1
                continue
            end = token_end(text, at, length, classes)
            if Char is uint8_t and all_bits < 0x80 and at + SLACK <= length:
                # ASCII is its own UTF-8.
                ids[count] = number(table, <uint8_t*>text + at, end - at)
            else:
                ids[count] = number(table, spelled, put_utf8(text + at, end - at, spelled))
            starts[count] = at
            count += 1
            at = end
    return count


cdef inline int64_t number(WordTable table, const uint8_t* spelled, size_t size) except -1:
    cdef uint32_t id
    if table.n_inherited:
        id = table.inherited.find(spelled, size)
        if id < table.n_inherited:  # an absent word's -1 is the largest id
            return id
    if table.own.text.size + size >= MAX_SPELLED_BYTES:
        raise MemoryError
    return table.n_inherited + table.own.intern(spelled, size)
