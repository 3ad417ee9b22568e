cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t

from ..runtime.buffer cimport Buffer
from .adapted_tree cimport AdaptedTree
from .bit_coder cimport BitCoder
from .fixed_tree cimport FixedTree
from .histories cimport N_HISTORIES, HistoryTables, SlotTable, prefetch_lines
from .kernels cimport KernelSet, LstmState
from .logits cimport PriorParameters
from .network cimport LstmNetwork

cdef enum:
    N_CONTEXTS = 2
    N_DEEP_CONTEXTS = 11
    N_INPUTS = 2 + N_CONTEXTS  # as in history_mixer: the node's history, the guess, the contexts
    N_STAGES = 3               # the first slot on a path, the second, and the rest
    N_CONFIDENCES = 3               # degrees to which another input has something to say


cdef struct Guess:
    uint32_t symbol
    uint32_t strength  # the kind of guess, below 128; 0 if there is none


cdef struct Correction:
    # What an input adds to the logit: an offset, and a share of the network's own logit.
    uint32_t offset
    uint32_t slope


cdef struct Corrections:
    Correction of[N_INPUTS][N_CONFIDENCES][N_HISTORIES]


@cython.final
cdef class NeuralPrior:
    """What a prior knows of one stream of symbols. A deep prior's terms are an MLP's weights."""
    cdef readonly bint deep
    cdef LstmNetwork network
    cdef FixedTree tree
    cdef PriorParameters terms


@cython.final
cdef class NeuralModel:
    """Codes symbols as paths in a prior's tree. The text's own history corrects the network."""
    # The caller sets these before each symbol.
    cdef uint32_t contexts[N_DEEP_CONTEXTS]  # hashes; only N_CONTEXTS unless it is deep
    cdef Guess guesses[2]                    # likewise only one

    cdef bint deep
    cdef BitCoder coder
    cdef LstmNetwork network
    cdef const KernelSet* kernels
    cdef LstmState state
    cdef AdaptedTree tree
    cdef HistoryTables histories
    cdef const int32_t* p0_table
    cdef bint learning  # whether the terms change
    cdef bint frozen    # for measuring: the network alone predicts, and nothing is learned
    cdef Buffer term_memory, slot_memory
    cdef void* terms    # Corrections by stage, or a ResidualMlp
    cdef SlotTable slots
    cdef int most_line_bits

    # Any damage gives a symbol in the tree, or DamagedError.
    cdef int code(self, uint32_t symbol) except -1 nogil
    # After `code` has given `escape`: make a new symbol, which these contexts will know again.
    cdef int add(self, uint32_t escape) except -1 nogil
    # For measuring: take the room for so many symbols, and forget nothing.
    cdef int grow(self, size_t n_symbols) except -1 nogil

    cdef inline void read(self, uint32_t symbol) noexcept nogil:
        """Show the network a symbol, while what the contexts will need is being fetched."""
        self.fetch_lines(0)
        self.kernels.step(&self.network.lstm, &self.state, self.network.embedding(symbol))

    cdef inline void expect(self, uint32_t symbol) noexcept nogil:
        """An encoder knows the way, so the deeper slots can be fetched as well."""
        cdef uint64_t path = self.tree.path_of(symbol)
        self.fetch_lines(1 << 3 | path >> 61)
        self.fetch_lines(1 << 7 | path >> 57 if path << 8 else 0)
        self.fetch_lines(1 << 11 | path >> 53 if path << 12 else 0)

    cdef inline void fetch_lines(self, uint32_t prefix) noexcept nogil:
        prefetch_lines(&self.slots, self.contexts, 0, N_CONTEXTS, prefix)
        if self.deep:
            prefetch_lines(&self.slots, self.contexts, N_CONTEXTS, N_DEEP_CONTEXTS, prefix)
