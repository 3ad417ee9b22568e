"""Decodes a text that is stored as a sorted vocabulary and a sequence of words."""

from libc.string cimport memcpy

from ...runtime.hints cimport unlikely
from .bits cimport bit_length
from .sequence cimport TAG_BITS, Sequence, read_sequence
from .side cimport MOST_BINS, SIZE, reject


cdef int place_groups(StaticReader reader, Sequence groups, uint32_t* places) except -1 nogil:
    """Find the first number of each group, and return how many numbers there are."""
    cdef uint32_t n_places = 0, count, i
    for i in range(groups.count):
        if groups.entries[i] >> TAG_BITS >= MOST_BINS:
            reject(b"a group is out of range")
        places[groups.entries[i] >> TAG_BITS] += 1
    for i in range(MOST_BINS):
        count, places[i] = places[i], n_places
        n_places += 1U << bit_length(count - 1) if count else 0
    reader.side.spend(vocabulary_work(n_places))
    return n_places


cdef int spell_words(
    StaticReader reader, Sequence groups, uint32_t* places, ShortWord* vocabulary
) except -1 nogil:
    cdef Sequence spellings
    cdef uint8_t word[LONGEST_WORD + 1]
    cdef uint32_t n_left = groups.count, count, joining, length = 0, shared
    cdef const uint32_t* group = groups.entries
    cdef ShortWord* place
    read_sequence(reader, &spellings)
    cdef const uint32_t* entry = spellings.entries
    cdef const uint32_t* end = entry + spellings.count
    for joining in range(N_JOININGS):
        count = reader.side.code_number(SIZE, 0, n_left)
        n_left -= count
        for _ in range(count):
            shared = (entry[0] >> TAG_BITS) - NEXT_WORD
            if shared > length:
                reject(b"a word is misspelled")
            place = vocabulary + places[group[0] >> TAG_BITS]
            places[group[0] >> TAG_BITS] += 1
            group += 1
            entry += 1
            length = shared
            while entry < end and entry[0] >> TAG_BITS < NEXT_WORD and length < LONGEST_WORD:
                word[length] = entry[0] >> TAG_BITS
                length += 1
                entry += 1
            memcpy(place, word, sizeof(ShortWord))
            place.shape = length + joining * JOINS_LEFT
    return 0


cdef int join_words(
    Sequence words, const ShortWord* vocabulary, uint32_t n_places, uint8_t* out, uint32_t size
) except -1 nogil:
    cdef uint8_t* end = out + size
    cdef const ShortWord* word
    cdef size_t joins = 0, shape, number, i
    for i in range(words.count):
        number = words.entries[i] >> TAG_BITS
        if unlikely(number >= n_places or out > end):
            reject(b"its words do not fit")
        word = vocabulary + number
        shape = word.shape
        out[0] = c" "
        out += joins & shape // JOINS_LEFT
        memcpy(out, word, sizeof(ShortWord))
        out += shape & LONGEST_WORD
        joins = shape // JOINS_RIGHT
    return reject(b"its words do not fit") if out != end else 0


cdef int read_words(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil:
    cdef Sequence groups, words
    read_sequence(reader, &groups)
    cdef uint32_t* places = <uint32_t*>reader.arena.zeros(MOST_BINS, sizeof(uint32_t))
    cdef uint32_t n_places = place_groups(reader, groups, places)
    cdef ShortWord* vocabulary = <ShortWord*>reader.arena.zeros(n_places, sizeof(ShortWord))
    spell_words(reader, groups, places, vocabulary)
    read_sequence(reader, &words)
    return join_words(words, vocabulary, n_places, out, size)
