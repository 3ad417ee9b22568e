"""Checks a stored code tree, and works out the path to each symbol."""

cimport cython
from libc.stdint cimport int8_t, int16_t, uint8_t, uint32_t

from ..runtime.buffer cimport Buffer
from .network cimport LstmNetwork


@cython.final
cdef class FixedTree:
    """Parents come before their children. ValueError unless every symbol has just one leaf."""

    def __cinit__(
        self, const uint32_t[::1] links not None, const int16_t[::1] biases not None,
        const int8_t[::1] vectors not None, LstmNetwork network not None,
    ):
        cdef uint32_t n_nodes = biases.shape[0], n_symbols = n_nodes + 1, side, link, node, below
        self.n_features = network.lstm.n_features
        if not 0 < links.shape[0] == 2 * biases.shape[0] or vectors.shape[0] % self.n_features:
            raise ValueError("its code tree has the wrong size")
        self.n_symbols, self.links, self.biases, self.vectors = n_symbols, links, biases, vectors
        self.paths = Buffer()
        cdef Buffer memory = Buffer()
        # Of the symbols, and then of the nodes.
        cdef uint32_t* paths = <uint32_t*>self.paths.reset(n_symbols + n_nodes, sizeof(uint32_t))
        cdef uint8_t* depths = <uint8_t*>memory.reset(n_symbols + n_nodes, sizeof(uint8_t))
        for side in range(2 * n_nodes):
            link, node = links[side], n_symbols + side // 2
            below = link - LEAF if link >= LEAF else n_symbols + link
            if (not (side // 2 < link < n_nodes or link - LEAF < n_symbols)
                    or depths[below] or depths[node] == DEEPEST):
                raise ValueError("its code tree is impossible")
            depths[below] = depths[node] + 1
            paths[below] = paths[node] | (side & 1) << (DEEPEST - depths[below])
