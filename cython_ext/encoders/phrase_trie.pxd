cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ..runtime.buffer cimport Buffer


cdef struct TrieNode:
    uint32_t spelling  # where a phrase that starts with this node's string lies in `text`
    uint8_t size       # of that string
    uint8_t is_phrase
    uint8_t first      # the least and greatest bytes that may follow it
    uint8_t last
    uint32_t children  # in `links`: a node for each of those bytes, or 0


@cython.final
cdef class PhraseTrie:
    """A set of strings, as a radix tree whose root is node 0."""
    cdef Buffer text, nodes, links
    cdef uint32_t n_nodes

    # Add the node for `phrases[start:stop]`, which are sorted, and return it.
    cdef int add_node(self, list phrases, list places, int start, int stop) except -1
