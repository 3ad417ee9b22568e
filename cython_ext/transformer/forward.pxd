cimport cython
from libc.stdint cimport int8_t, uint8_t, uint32_t

from .attention cimport AttentionRows, HeadCache
from .kernels cimport PANEL, RowScale, TransformerKernels
from .team cimport ThreadTeam
from .weights cimport PanelMatrix, TransformerShape, TransformerWeights

cdef enum:
    MOST_LANES = 16
    MOST_ROWS = 128


cdef class ForwardPass

# Does one item of a stage of the pass, such as a row or a panel.
ctypedef void (*Stage)(ForwardPass self, size_t item, size_t thread) noexcept nogil


@cython.final
cdef class ForwardPass:
    cdef TransformerWeights weights
    cdef TransformerShape shape
    cdef const TransformerKernels* kernels
    cdef ThreadTeam team
    cdef list memory

    # What lasts from call to call
    cdef size_t n_lanes
    cdef size_t capacity          # tokens in a cache
    cdef readonly size_t position  # tokens that each lane has read
    cdef size_t n_dropped         # of those, the ones that have left the window
    cdef uint8_t* caches          # by layer, lane and key-value head

    # A row for each token of one call, lane after lane
    cdef size_t most_rows
    cdef size_t n_steps
    cdef size_t n_rows
    cdef uint32_t* tokens
    cdef float* stream      # the residual stream
    cdef float* floats      # what a matrix gives, `stride` apart
    cdef size_t stride
    cdef float* attended    # what attention gives
    cdef int8_t* integers   # what a matrix takes
    cdef RowScale* row_scales
    cdef float* angles      # for each step
    cdef AttentionRows* attention  # for each thread
    cdef float[PANEL] ones

    # What the threads are working on
    cdef Stage stage
    cdef size_t n_items
    cdef size_t layer
    cdef const float* gains
    cdef const PanelMatrix* matrix

    cdef void* allocate(self, size_t count, size_t item_size) except NULL
    cdef HeadCache cache(self, size_t lane, size_t layer, size_t head) noexcept nogil
    # How many steps the next call of `read` may take.
    cdef size_t room(self) noexcept nogil
    # Read tokens[lane * n_steps + step]. Row by row, `floats` then holds the logits of the next
    # token in bits, and `integers` the state that they came from.
    cdef void read(self, size_t n_steps) noexcept nogil
    cdef void run(self, Stage stage, size_t n_items) noexcept nogil
    cdef void multiply(self, const PanelMatrix* matrix) noexcept nogil
    cdef void norm_and_multiply(self, const float* gains, const PanelMatrix* matrix) noexcept nogil
