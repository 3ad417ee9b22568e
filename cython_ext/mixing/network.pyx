"""A prior's recurrent network."""

cimport cython
from libc.stdint cimport int8_t, int32_t
from libc.string cimport memset

from .kernels cimport BLOCK_OUTPUTS, INPUT_ZERO, MOST_WIDTH, Layer, LstmState


cdef bint is_width(Py_ssize_t width):
    return 0 < width <= MOST_WIDTH and width % BLOCK_OUTPUTS == 0


cdef Layer layer_of(
    const int8_t[::1] weights, const int32_t[::1] biases, const int32_t[::1] scales,
    int n_inputs, int n_outputs,
) except *:
    if not weights.shape[0] / <double>n_inputs == biases.shape[0] == scales.shape[0] == n_outputs:
        raise ValueError("a layer of its network has the wrong size")
    return Layer(&weights[0], &biases[0], &scales[0])


@cython.final
cdef class LstmNetwork:
    """A layer is its weights, biases and scales. ValueError if the arrays do not fit together."""

    def __cinit__(self, rows not None, const int8_t[::1] embeddings not None, gates, projection):
        cdef Py_ssize_t n_cells = len(gates[1]) // 4, n_features = len(projection[1]), n_inputs, i
        n_inputs = len(gates[0]) // max(4 * n_cells, 1) - n_cells
        if not (is_width(n_cells) and is_width(n_inputs) and is_width(n_features)):
            raise ValueError("its network has an impossible width")
        self.lstm.gates = layer_of(gates[0], gates[1], gates[2], n_inputs + n_cells, 4 * n_cells)
        self.lstm.projection = layer_of(
            projection[0], projection[1], projection[2], n_cells, n_features
        )
        self.lstm.n_inputs, self.lstm.n_cells, self.lstm.n_features = n_inputs, n_cells, n_features
        self.rows, self.row_size = rows, n_inputs + n_features
        for i in range(self.rows.shape[0]):
            if (self.rows[i] + 1) * self.row_size > <size_t>embeddings.shape[0]:
                raise ValueError("its network lacks an embedding")
        self.embeddings = &embeddings[0]
        self.owners = [embeddings, *gates, *projection]

    cdef void start(self, LstmState* state) noexcept nogil:
        memset(state, 0, sizeof(LstmState))
        memset(state.activations, INPUT_ZERO, self.lstm.n_cells)
