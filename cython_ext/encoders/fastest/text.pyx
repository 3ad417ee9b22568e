"""Chooses how to write a text."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ...codecs.fastest.arena cimport SLACK, Arena
from ...codecs.fastest.side cimport CHOICE
from ...codecs.fastest.text cimport AS_BYTES, AS_RECORDS, AS_WORDS
from .lists cimport StaticWriter
from .masks cimport PaddedText
from .sequence cimport write_numbers
from .tokens cimport WordList, split_words
from .words cimport write_words


cdef int write_bytes(StaticWriter writer, PaddedText text) except -1 nogil:
    cdef uint32_t* values = <uint32_t*>writer.arena.take(text.size, sizeof(uint32_t))
    cdef size_t i
    for i in range(text.size):
        values[i] = text.start[i]
    return write_numbers(writer, values, text.size, 4, False)


cdef int write_text(StaticWriter writer, PaddedText text, int depth) except -1 nogil:
    cdef uint64_t top = writer.arena.top
    cdef WordList words
    if split_words(writer.arena, text, &words):
        writer.side.code_number(CHOICE, AS_WORDS, AS_RECORDS)
        write_words(writer, words)
    else:
        writer.arena.release(top)
        writer.side.code_number(CHOICE, AS_BYTES, AS_RECORDS)
        write_bytes(writer, text)
    return writer.arena.release(top)


def encode_block(const uint8_t[::1] block not None):
    """The side stream and the lists' stream."""
    cdef size_t size = block.shape[0]
    cdef StaticWriter writer = StaticWriter(size, Arena(max(12 * size, 1U << 19)))
    cdef uint8_t* padded = <uint8_t*>writer.arena.take(size, 1)
    with nogil:
        memcpy(padded, &block[0], size)
        memset(padded + size, 0, SLACK)
        write_text(writer, PaddedText(padded, size), 0)
    return writer.finish()
