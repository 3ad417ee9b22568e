"""Decodes a text that is stored as a sorted vocabulary and a sequence of words."""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from ...runtime.hints cimport prefetch, unlikely
from .bits cimport bit_length, first_bytes, load64, store64
from .sequence cimport TAG_BITS, Sequence, read_sequence
from .side cimport MOST_BINS, SIZE, reject


cdef enum:
    WORD_ROOM = LONGEST_WORD + 1
    ROW = 7  # words that fit in the slack after a text, each with a space before it


cdef struct Vocabulary:
    uint8_t* spellings  # each in WORD_ROOM bytes, with a space after it
    uint8_t* shapes     # a word's length, and how it joins
    uint32_t n_places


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


cdef uint32_t find_words(Sequence spellings, uint8_t* letters) noexcept nogil:
    """Narrow the values to bytes, and put in their place where each word starts. Count those."""
    cdef uint32_t* starts = spellings.entries
    cdef size_t count = 0, value, i
    for i in range(spellings.count):
        value = starts[i] >> TAG_BITS
        letters[i], starts[count] = value, i
        count += value >= NEXT_WORD
    starts[count] = spellings.count
    return count


cdef int spell_words(
    StaticReader reader, Sequence groups, uint32_t* places, Vocabulary vocabulary
) except -1 nogil:
    cdef Sequence spellings
    read_sequence(reader, &spellings)
    cdef uint8_t* letters = <uint8_t*>reader.arena.take(LONGEST_WORD + spellings.count, 1)
    letters += LONGEST_WORD
    if find_words(spellings, letters) != groups.count:
        reject(b"its words and their groups differ in number")
    cdef const uint32_t* starts = spellings.entries
    cdef const uint8_t* rest
    cdef uint32_t done = 0, length = 0, shared, count, joining, place, i
    cdef uint64_t low = 0, high = 0, low_mask, high_mask
    cdef uint8_t* word
    for joining in range(N_JOININGS):
        count = reader.side.code_number(SIZE, 0, groups.count - done)
        for i in range(done, done + count):
            shared = letters[starts[i]]
            if shared > length or shared + starts[i + 1] - starts[i] - 1 > LONGEST_WORD:
                reject(b"a word is misspelled")
            length, rest = shared + starts[i + 1] - starts[i] - 1, letters + starts[i] + 1 - shared
            low_mask, high_mask = first_bytes(shared, 0), first_bytes(shared, 1)
            low = low & low_mask | load64(rest) & ~low_mask
            high = high & high_mask | load64(rest + 8) & ~high_mask
            place = places[groups.entries[i] >> TAG_BITS]
            places[groups.entries[i] >> TAG_BITS] += 1
            word = vocabulary.spellings + WORD_ROOM * place
            store64(word, low)
            store64(word + 8, high)
            word[length], vocabulary.shapes[place] = c" ", length + joining * JOINS_LEFT
        done += count
    return 0


cdef inline uint8_t* put_words(
    uint8_t* out, const uint32_t* entries, size_t count, Vocabulary vocabulary, size_t* joins
) noexcept nogil:
    """Return their end, or NULL if one is unknown. `joins` says whether the latest joins right."""
    cdef size_t shape, number, i
    for i in range(count):
        number = entries[i] >> TAG_BITS
        if unlikely(number >= vocabulary.n_places):
            return NULL
        shape = vocabulary.shapes[number]
        out += joins[0] & shape // JOINS_LEFT  # past the space that came with the word before
        memcpy(out, vocabulary.spellings + WORD_ROOM * number, WORD_ROOM)
        out += shape & LONGEST_WORD
        joins[0] = shape // JOINS_RIGHT
    return out


cdef int join_words(
    Sequence words, Vocabulary vocabulary, uint8_t* out, uint32_t size
) except -1 nogil:
    cdef uint8_t* end = out + size
    cdef const uint32_t* entry = words.entries
    cdef size_t joins = 0
    for _ in range(words.count // ROW):
        prefetch(out + 1024)
        prefetch(entry + 256)
        out, entry = put_words(out, entry, ROW, vocabulary, &joins), entry + ROW
        if unlikely(out == NULL or out > end):
            return reject(b"its words do not fit")
    out = put_words(out, entry, words.count % ROW, vocabulary, &joins)
    return reject(b"its words do not fit") if out != end else 0


cdef int read_words(StaticReader reader, uint8_t* out, uint32_t size) except -1 nogil:
    cdef Sequence groups, words
    read_sequence(reader, &groups)
    cdef uint32_t* places = <uint32_t*>reader.arena.zeros(MOST_BINS, sizeof(uint32_t))
    cdef uint32_t n_places = place_groups(reader, groups, places)
    cdef uint8_t* room = <uint8_t*>reader.arena.zeros(n_places, WORD_ROOM + 1)
    cdef Vocabulary vocabulary = Vocabulary(room, room + WORD_ROOM * n_places, n_places)
    spell_words(reader, groups, places, vocabulary)
    read_sequence(reader, &words)
    return join_words(words, vocabulary, out, size)
