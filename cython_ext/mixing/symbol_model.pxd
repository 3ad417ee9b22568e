cimport cython
from libc.stdint cimport int32_t, uint32_t

from ..runtime.buffer cimport Buffer
from ..runtime.hints cimport prefetch
from ..runtime.journal cimport Journal
from .histories cimport HistoryTables, SlotTable, key_of, line_of
from .history_mixer cimport HistoryMixer
from .tree_model cimport TreeModel

cdef enum:
    FEW_CONTEXTS = 2   # their logits are added, not weighed
    SOME_CONTEXTS = 4  # of which only FEW_CONTEXTS are used in the last stage
    MOST_CONTEXTS = 6
    N_STAGES = 3       # the first slot on a path, the second, and the rest


@cython.final
cdef class SymbolModel(TreeModel):
    """Mixes the histories of a few contexts, in one layer."""
    cdef HistoryMixer mixers[N_STAGES]
    cdef HistoryTables histories
    cdef const int32_t* p0_table
    cdef Buffer memory
    cdef SlotTable slots
    cdef Journal journal  # if not None, walks save to it the slots and nodes that they change

    # What `code` would cost, without learning. The coder must be a measuring one.
    cdef double cost(self, uint32_t symbol, Journal scratch) except -1

    cdef inline void expect(self, int which, uint32_t context) noexcept nogil:
        """Start fetching what the next symbol will need for one of its contexts."""
        prefetch(line_of(&self.slots, key_of(context, which, 0)))
