"""One block under a prior: its tokens, then its layout. It serves to write, read and measure."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint8_t, uint32_t

from ...mixing.bit_coder cimport DECODING, BitCoder, tick
from ...mixing.flag_model cimport FlagModel
from ...mixing.hashing cimport table_bits
from ...mixing.neural_model cimport NeuralModel
from ...mixing.short_stream cimport end_writing
from ...runtime.buffer cimport Buffer
from ...runtime.range_coder cimport Decoder
from .form_model cimport FormModel
from .gap_model cimport GapModel
from .prior_weights cimport PriorWeights
from .shapes cimport NUMBER, WORD, TokenShape, shape_of
from .speller cimport NeuralSpeller
from .text cimport NO_GAP, EnglishText
from .token_model cimport EnglishTokenModel
from .vocabulary cimport PARAGRAPH
from .window cimport TokenWindow

cdef enum:
    # A shorter text would learn too little to be worth copying the prior's terms for.
    LEAST_FOR_LEARNING = 128
    GROWTH = 4
    HOPELESS_BITS = 256  # by which a text may be above a mean, before a bound is given up
    SPARE_BITS = 32  # since it only estimates which tokens count as one
    RUN_TOKENS = 16  # that go through the network together, while its weights are in the cache


cdef uint32_t code_count(BitCoder coder, uint32_t count, uint32_t most) except 0:
    """From 1 to `most`. Each width is as likely as any other, so a short text pays little."""
    tick(coder)
    cdef uint32_t top = 1U << coder.code_below(table_bits(count, 1, 31) - 1,
                                               table_bits(most, 1, 31) - 1)
    return top + coder.code_below(count - top, min(top - 1, most - top))


cdef inline bint is_joined(
    const TokenWindow* window, const uint32_t* gaps, size_t i
) noexcept nogil:
    """Whether a token is likely to count as one with the token before, as `spans` will have it."""
    if not 0 < i < window.n_tokens:
        return False
    cdef uint8_t left = window.shapes[window.tokens[i - 1]].kind
    cdef uint8_t right = window.shapes[window.tokens[i]].kind
    return (left == PARAGRAPH) | (gaps[i] == NO_GAP) & (
        (left == right) | (WORD <= left <= NUMBER) & (WORD <= right <= NUMBER))


@cython.final
cdef class BlockCoder:
    """Codes a text, which a decoder passes empty.

    It may take `most_steps` tokens and letters, and have `most_strings` own words and gaps.

    The last two arguments are for measuring alone. Given a `capacity`, the tokens' tables are made
    for so many and grow when they are full, so no token's bits depend on the text's length.
    If `frozen`, it never learns.
    """
    cdef BitCoder coder
    cdef PriorWeights weights
    cdef EnglishText text
    cdef NeuralSpeller speller
    cdef EnglishTokenModel tokens
    cdef FlagModel flags
    cdef GapModel gaps
    cdef FormModel forms
    cdef Buffer shapes
    cdef size_t capacity  # in tokens; 0 if it is frozen

    def __cinit__(
        self, BitCoder coder not None, PriorWeights weights not None, EnglishText text not None,
        uint32_t most_steps, uint32_t most_strings, size_t capacity=0, bint frozen=False,
    ):
        self.coder, self.weights, self.text, self.shapes = coder, weights, text, Buffer()
        cdef size_t n = code_count(coder, text.n_tokens, most_steps)
        cdef bint learning = not frozen and (capacity or n) >= LEAST_FOR_LEARNING
        if coder.direction == DECODING:
            text.tokens.reset(n, sizeof(uint32_t))
            text.gaps.reset(n, sizeof(uint32_t))
            text.forms.reset(n, sizeof(uint8_t))
            text.n_tokens = n
        self.capacity = capacity = 0 if frozen else capacity or n
        letters = NeuralModel(coder, weights.spellings, capacity // 2, 16, learning, frozen)
        words = NeuralModel(coder, weights.words, capacity, 18, learning, frozen)
        self.speller = NeuralSpeller(letters, capacity, most_steps - n, most_strings)
        self.tokens = EnglishTokenModel(words, self.speller, text, capacity)
        self.flags = FlagModel(
            coder, weights.layout, table_bits(0 if frozen else 4 * n, 11, 19),
            learning and n >= LEAST_FOR_LEARNING, frozen,
        )
        self.gaps = GapModel(self.flags, self.speller, text)
        self.forms = FormModel(self.flags)

    def write(self):
        """The payload."""
        cdef Buffer payload = Buffer()
        with nogil:
            self.code(NULL)
            end_writing(self.coder, payload)
        return bytes(payload)

    def measure(self):
        """For each token, the bits of its gap and form, and then its own with its spelling."""
        cdef Buffer bits = Buffer()
        with nogil:
            self.code(<double*>bits.reset(2 * self.text.n_tokens, sizeof(double)))
        return memoryview(bytes(bits)).cast("d")

    def measure_tokens(self, size_t count):
        """As `measure`, for the own bits of the first `count` tokens."""
        cdef Buffer bits = Buffer()
        count = min(count, self.text.n_tokens)
        with nogil:
            self.code_tokens(<double*>bits.reset(2 * count, sizeof(double)), 0, count)
        return memoryview(bytes(bits)).cast("d")

    def measure_bounds(self, double mean, double cap):
        """Upper bounds on a frozen `measure`. Each is exact or infinite.

        It spells nothing. It stops when the text seems sure to keep within `mean` bits a token,
        if none counts for more than `cap`, or when it seems sure not to.
        """
        cdef Buffer memory = Buffer()
        cdef size_t n = self.text.n_tokens, first, last, i
        cdef double* bits = <double*>memory.reset(2 * n, sizeof(double))
        cdef const uint32_t* gaps = <uint32_t*>self.text.gaps.data
        cdef TokenWindow window = TokenWindow(
            <uint32_t*>self.text.tokens.data, n, 0, self.measure_shapes()
        )
        cdef double due = cap - mean  # what each token must save against `cap`
        cdef double goal = SPARE_BITS, saved = 0, cost = 0
        self.speller.skips = True
        with nogil:
            for i in range(n):
                goal += due * (not is_joined(&window, gaps, i))
            while window.at < n and due * window.at - HOPELESS_BITS < saved < goal:
                first, last = window.at, min(window.at + RUN_TOKENS, n)
                self.code_tokens(bits, first, last)
                for i in range(first, last):
                    self.code_next_layout(&window, bits)
                    cost += bits[2 * i] + bits[2 * i + 1]
                    if not is_joined(&window, gaps, i + 1):
                        saved, cost = saved + max(cap - cost, 0), 0
        for i in range(window.at, n):
            bits[2 * i] = INFINITY
        return memoryview(bytes(memory)).cast("d")

    def next_chances(self):
        """The prior's probability of each symbol, after the tokens that have been measured."""
        return self.tokens.model.prior_chances()

    def learnt(self):
        """The parameters for words, spellings and layout, as the text left them."""
        return self.tokens.model.learnt(), self.speller.model.learnt(), self.flags.learnt()

    cdef int code(self, double* bits) except -1 nogil:
        self.code_tokens(bits, 0, self.text.n_tokens)
        return self.code_layout(bits)

    cdef int code_tokens(self, double* bits, uint32_t first, uint32_t last) except -1 nogil:
        cdef uint32_t i
        self.coder.bits = 0
        for i in range(first, last):
            if 0 < self.capacity == i:
                self.capacity *= GROWTH
                self.tokens.grow(self.capacity)
            self.tokens.code(i)
            self.charge(bits, 2 * i + 1)
        return 0

    cdef inline void charge(self, double* bits, size_t account) noexcept nogil:
        if bits:
            bits[account] += self.coder.bits
            self.coder.bits = 0

    cdef TokenShape* measure_shapes(self) except NULL nogil:
        cdef size_t n_symbols = self.text.vocabulary.n_symbols + self.text.own.size
        cdef size_t count = (n_symbols | 0x3FF) + 1  # a size that recurs
        cdef TokenShape* shapes = <TokenShape*>self.shapes.reset(count, sizeof(TokenShape))
        cdef uint32_t token
        for token in (<uint32_t*>self.text.tokens.data)[:self.text.n_tokens]:
            if shapes[token].kind == 0:
                shapes[token] = shape_of(token, self.text.spelling(token, 0),
                                         self.weights.capital_priors[self.text.symbol_of(token)])
        return shapes

    cdef int code_layout(self, double* bits) except -1 nogil:
        cdef TokenWindow window = TokenWindow(
            <uint32_t*>self.text.tokens.data, self.text.n_tokens, 0, self.measure_shapes()
        )
        while window.at < window.n_tokens:
            self.code_next_layout(&window, bits)
        return 0

    cdef inline int code_next_layout(self, TokenWindow* window, double* bits) except -1 nogil:
        cdef uint32_t* gaps = <uint32_t*>self.text.gaps.data
        cdef uint8_t* forms = <uint8_t*>self.text.forms.data
        cdef size_t i = window.at
        tick(self.coder)
        if i == 0 or window.tokens[i - 1] == PARAGRAPH:
            self.forms.start_paragraph(window)
        if window.tokens[i] != PARAGRAPH:
            gaps[i] = self.gaps.code(window, gaps[i])
            self.charge(bits, 2 * i)
        if window.shapes[window.tokens[i]].capital_prior:
            forms[i] = self.forms.code(window, self.gaps.last, forms[i])
            self.charge(bits, 2 * i)
        window.at += 1
        return 0


def read_block(
    payload, PriorWeights weights not None, size_t most_bytes, most_steps, most_strings, checkpoint
):
    """The bytes that a payload stands for."""
    cdef Decoder decoder = Decoder(payload)
    cdef EnglishText text = EnglishText(weights.vocabulary, most_bytes)
    cdef BlockCoder block = BlockCoder(
        BitCoder(decoder, checkpoint), weights, text, most_steps, most_strings
    )
    with nogil:
        block.code(NULL)
    decoder.finish()
    return text.join()
