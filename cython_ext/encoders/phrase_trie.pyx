"""The phrases that the lexer takes as single tokens."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from ..runtime.buffer cimport Buffer

cdef enum:
    PADDING = 8  # so that spellings can be compared eight bytes at a time


@cython.final
cdef class PhraseTrie:
    def __cinit__(self, phrases):
        """Each phrase has from 1 to 255 bytes."""
        cdef list ordered = sorted({b"", *phrases}), places = []
        cdef bytes phrase
        self.text, self.nodes, self.links = Buffer(), Buffer(), Buffer()
        self.text.reserve(1, 1)
        for phrase in ordered:
            places.append(self.text.size)
            memcpy(self.text.extend(len(phrase), 1), <char*>phrase, len(phrase))
        self.text.extend(PADDING, 1)
        self.add_node(ordered, places, 0, len(ordered))

    cdef int add_node(self, list phrases, list places, int start, int stop) except -1:
        cdef bytes least = phrases[start], greatest = phrases[stop - 1]
        cdef int size = 0, number = self.n_nodes, child, end
        cdef unsigned char byte
        while size < len(least) and least[size] == greatest[size]:
            size += 1
        cdef TrieNode node = TrieNode(places[start], size, size == len(least), 1, 0, 0)
        start += node.is_phrase
        if start < stop:
            node.first, node.last = (<bytes>phrases[start])[size], greatest[size]
            node.children = self.links.size // sizeof(uint32_t)
            self.links.extend(node.last - node.first + 1, sizeof(uint32_t))
        (<TrieNode*>self.nodes.extend(1, sizeof(TrieNode)))[0] = node
        self.n_nodes += 1
        while start < stop:
            byte, end = (<bytes>phrases[start])[size], start + 1
            while end < stop and (<bytes>phrases[end])[size] == byte:
                end += 1
            child = self.add_node(phrases, places, start, end)
            (<uint32_t*>self.links.data)[node.children + byte - node.first] = child
            start = end
        return number
