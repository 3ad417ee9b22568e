"""Plans the header of `mix` as a predictor: a code tree for a stream's new ids, in order."""

from libc.stdint cimport uint32_t

from ..mixing.bit_coder cimport BitCoder, tick
from ..mixing.code_tree cimport CodeTree
from ..mixing.effort cimport Effort
from ..runtime.buffer cimport Buffer
from ..runtime.int_map cimport IntMap

from lsazip._core.encoders.huffman_plan import HuffmanPlan
from lsazip._core.runtime.range_coder import Encoder


def fit_header(const uint32_t[::1] ids not None, Effort effort not None, checkpoint):
    cdef IntMap numbers = IntMap()
    cdef Buffer memory = Buffer()
    cdef size_t count = ids.shape[0], i
    cdef uint32_t* symbols = <uint32_t*>memory.reset(count, sizeof(uint32_t))
    cdef uint32_t id
    encoder = Encoder()
    cdef BitCoder coder = BitCoder(encoder, checkpoint, HuffmanPlan)
    with nogil:
        for i in range(count):
            tick(coder)
            id = ids[i]  # once, since another thread may be writing to the array
            if not numbers.get(id):
                numbers.add(id, <uint32_t>numbers.size + 1)
            symbols[i] = numbers.get(id) - 1
    coder.code_number(count)
    cdef uint32_t n_types = coder.code_number(numbers.size)
    cdef CodeTree tree = CodeTree(coder, n_types, effort.class_rounds, False)
    with nogil:
        tree.start(symbols, count)
        for i in range(numbers.size):
            tree.add(i, 0)
    return bytes(encoder.finish())
