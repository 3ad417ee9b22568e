"""FASTA and FASTQ, line by line. docs/internals/composite.md describes the stream."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr, memcpy, memmove

from ...mixing.bit_coder cimport DECODING, BitCoder, BitCounts, code_counted, code_small, fail, tick
from ...runtime.buffer cimport Buffer
from .bases cimport BaseModel
from .qualities cimport QualityModel

cdef enum:  # the classes of letter in a line of bases
    UPPER = 0
    LOWER = 1
    OTHER = 2
    N_COLUMNS = 256

cdef const uint8_t* LETTERS = b"ACGTacgt"
cdef uint8_t[256] CODES  # a letter's class times 4, plus its base
cdef int value
for value in range(256):
    CODES[value] = b"ACGTacgt".index(value) if value in b"ACGTacgt" else 4 * OTHER


@cython.final
cdef class LineModel:
    cdef BitCoder coder
    cdef BaseModel bases
    cdef QualityModel qualities
    cdef uint8_t* data  # the block. A decoder's starts as zeros
    cdef size_t size, at
    cdef size_t name_at, name_length, bases_at, bases_length  # of the latest such lines
    cdef size_t longer_length  # of the lines of bases before that, the latest that differed
    cdef uint32_t letter_class, other_letter, was_plain
    cdef uint8_t classes_above[N_COLUMNS]
    cdef BitCounts kinds[1 << 2 * KIND_BITS][1 << KIND_BITS]
    cdef BitCounts has_return
    cdef BitCounts is_as_long[2][2]
    cdef BitCounts length_widths[32]
    cdef BitCounts length_tops[32][8]
    cdef BitCounts is_plain[4]
    cdef BitCounts changes[3][3][2]
    cdef BitCounts other_letters[256][256]

    def __cinit__(self, BitCoder coder, bint is_full):
        self.coder = coder
        self.bases, self.qualities = BaseModel(coder, is_full), QualityModel(coder, is_full)

    cdef size_t length_ahead(self) noexcept nogil:
        """Of the line that an encoder has come to, without its end."""
        if self.coder.direction == DECODING:
            return 1
        return line_length(self.data + self.at, self.data + self.size)

    cdef size_t code_length(self, bint follows_bases) noexcept nogil:
        cdef size_t length = self.length_ahead(), known = self.bases_length
        cdef uint32_t width = 0, n_low, top
        if code_counted(self.coder, &self.is_as_long[follows_bases][0], length == known):
            return known
        known, self.longer_length = self.longer_length, known
        if code_counted(self.coder, &self.is_as_long[follows_bases][1], length == known):
            return known
        while length >> width > 1:
            width += 1
        width = code_small(self.coder, self.length_widths, 5, width)
        n_low = width - min(width, 3U)
        top = code_small(self.coder, self.length_tops[width], width - n_low, length >> n_low)
        return (<size_t>1 << width) + (top << n_low) + self.coder.code_below(
            length & (1U << n_low) - 1, (1U << n_low) - 1
        )

    cdef inline void code_class(self, uint32_t wanted, size_t column) noexcept nogil:
        cdef uint8_t* above = self.classes_above + min(column, N_COLUMNS - 1)
        cdef BitCounts* counts = self.changes[self.letter_class][above[0]]
        if code_counted(self.coder, counts, wanted != self.letter_class):
            self.letter_class += 1 + code_counted(
                self.coder, counts + 1, wanted == (self.letter_class + 2) % 3
            )
            self.letter_class %= 3
        above[0] = self.letter_class

    cdef int code_bases(self, uint8_t* line, size_t length) except -1 nogil:
        """A line is plain if all its letters are of the class of the letter before it."""
        cdef bint is_plain = self.letter_class != OTHER
        cdef size_t i
        for i in range(length):
            is_plain &= CODES[line[i]] >> 2 == self.letter_class
        is_plain = code_counted(self.coder, self.is_plain + self.was_plain, is_plain)
        self.was_plain = (self.was_plain << 1 | is_plain) & 3
        for i in range(length):
            tick(self.coder)
            if not is_plain:
                self.code_class(CODES[line[i]] >> 2, i)
            if self.letter_class == OTHER:
                line[i] = self.other_letter = code_small(
                    self.coder, self.other_letters[self.other_letter], 8, line[i]
                )
            else:
                line[i] = LETTERS[4 * self.letter_class + self.bases.code(CODES[line[i]] & 3)]
        return 0

    cdef uint8_t* take(self, size_t length) except NULL nogil:
        if length > self.size - self.at:
            fail("a line passes the end of its block")
        self.at += length
        return self.data + self.at - length

    cdef int code_line(self, uint32_t kind, bint follows_bases) except -1 nogil:
        """Any line but one of text."""
        cdef size_t length
        if kind == BASES:
            length = self.code_length(follows_bases)
            self.bases_at, self.bases_length = self.at, length
            self.code_bases(self.take(length), length)
        elif kind == QUALITIES and self.bases_length and self.qualities.n_ranks:
            length = self.bases_length
            self.qualities.code(self.take(length), self.data + self.bases_at, length)
        elif kind == PLUS or kind == PLUS_NAME and self.name_length:
            self.take(1)[0] = c"+"
            length = self.name_length - 1 if kind == PLUS_NAME else 0
            memmove(self.take(length), self.data + self.name_at + 1, length)
        else:
            fail("a line is of no possible kind")
        if self.at < self.size:
            if code_counted(self.coder, &self.has_return, self.data[self.at] == c"\r"):
                self.take(1)[0] = c"\r"
            self.take(1)[0] = c"\n"
        return 0

    cdef int code(self, const uint8_t* kinds, const uint8_t* text, size_t n_text) except -1 nogil:
        cdef const uint8_t* text_end = text + n_text
        cdef const uint8_t* line_end
        cdef uint32_t recent = 0, kind
        cdef size_t length
        self.bases.start(self.size)
        while self.at < self.size:
            tick(self.coder)
            kind = code_small(self.coder, self.kinds[recent], KIND_BITS, kinds[0] if kinds else 0)
            if kind != TEXT:
                self.code_line(kind, recent % (1 << KIND_BITS) == BASES)
            elif text < text_end:
                line_end = <const uint8_t*>memchr(text, c"\n", text_end - text)
                length = (line_end + 1 if line_end else text_end) - text
                self.name_at, self.name_length = self.at, line_length(text, text_end)
                memcpy(self.take(length), text, length)
                text += length
            else:
                fail("its lines of text run out")
            recent = (recent << KIND_BITS | kind) % (1 << 2 * KIND_BITS)
            kinds += kinds != NULL
        return 0


def code_lines(
    BitCoder coder not None, bytes block not None, bytes text not None, bint is_full,
    bytes kinds=b"", score_counts=(),
):
    """Code a block whose lines of `text` are known, and return it. A decoder passes as many zeros.

    An encoder gives the kind of each line, and how often each byte is a quality score.
    """
    cdef LineModel model = LineModel(coder, is_full)
    cdef Buffer memory = Buffer()
    cdef uint32_t[256] counts
    cdef const uint8_t* kind_bytes = <const uint8_t*>kinds if kinds else NULL
    cdef const uint8_t* text_bytes = text
    cdef size_t n_text = len(text)
    for byte in range(256):
        counts[byte] = score_counts[byte] if score_counts else 0
    model.size = len(block)
    model.data = <uint8_t*>memcpy(memory.reset(model.size + 1, 1), <char*>block, model.size)
    if coder.code_number(any(score_counts)):
        model.qualities.start(counts)
    with nogil:
        model.code(kind_bytes, text_bytes, n_text)
    return memory.data[:model.size]
