"""Spells out a vocabulary. The tokens are known by now, so a word can see its neighbours."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ...mixing.bit_coder cimport DECODING, BitCoder, fail
from ...mixing.code_tree cimport CodeTree
from ...mixing.effort cimport Effort
from ...mixing.hashing cimport combine
from ...mixing.match_model cimport MatchModel, follow_match, match_strength, start_match_model
from ...mixing.symbol_model cimport FEW_CONTEXTS, MOST_CONTEXTS
from ...mixing.tree_model cimport TreeModel
from ...runtime.buffer cimport Buffer
from ...runtime.string_table cimport StringTable
from .parsed_text cimport LONGEST_STRING, ParsedText

cdef enum:
    END = 256  # of a string
    ENOUGH_MATCH = 8


cdef class VocabularySpeller:
    cdef TreeModel model
    cdef StringTable vocabulary
    cdef Effort effort
    cdef uint32_t longest_word  # the second context is the string so far, up to this size
    cdef Buffer stream  # every string's bytes and END, as uint32
    cdef uint32_t position
    cdef uint32_t count
    cdef MatchModel match
    cdef Buffer match_memory

    def __cinit__(self, BitCoder coder, StringTable vocabulary, uint32_t count, Effort effort):
        self.model = effort.model(coder, CodeTree(coder, END + 1, 0), effort.n_contexts, False)
        self.vocabulary, self.count, self.effort = vocabulary, count, effort
        self.longest_word = 3 if effort.n_contexts == FEW_CONTEXTS else LONGEST_STRING
        self.stream, self.match_memory = Buffer(), Buffer()

    cdef int start(self) except -1 nogil:
        cdef uint32_t* stream = <uint32_t*>self.stream.reset(self.count + 1, sizeof(uint32_t))
        cdef uint32_t n = 0, id, i
        for id in range(self.vocabulary.size):
            for i in range(self.vocabulary.size_of(id)):
                stream[n + i] = self.vocabulary.spelling(id)[i]
            n += self.vocabulary.size_of(id) + 1
            stream[n - 1] = END
        self.model.start(stream, self.count, self.effort.line_bits(self.count, 6))
        return start_match_model(
            &self.match, self.match_memory, self.count, self.effort.most_match_bits
        )

    cdef uint32_t ending(self, uint32_t id) noexcept nogil:
        """The last three bytes of a string that is already known."""
        cdef uint32_t size = self.vocabulary.size_of(id), recent = 0, i
        for i in range(size - min(size, 3U), size):
            recent = recent << 8 | self.vocabulary.spelling(id)[i]
        return recent

    cdef int code_string(self, uint32_t before, uint32_t ending, uint32_t after) except -1 nogil:
        cdef uint32_t* stream = <uint32_t*>self.stream.data
        cdef uint32_t* contexts = self.model.contexts
        cdef uint32_t recent = ending << 8 | 0x20, word = 0, size = 0, symbol = 0
        cdef uint64_t longer = 0
        cdef uint8_t[LONGEST_STRING + 1] string
        while symbol != END:
            if size > LONGEST_STRING or self.position == self.count:
                fail("a spelling does not end")
            contexts[0] = combine(0, recent & 0xFFFF)
            contexts[1] = combine(0, recent if size > self.longest_word else word)
            contexts[2] = combine(min(size, 12U), recent & 0xFF)
            contexts[3] = combine(0, recent & 0xFFFFFF)
            contexts[4] = combine(0, recent)
            contexts[5] = combine(before, recent & 0xFFFF if size > 1 else word)
            if self.model.n_contexts > MOST_CONTEXTS:
                contexts[6] = combine(after, recent & 0xFFFF if size > 1 else word)
                contexts[7] = combine(ending & 0xFFFF, recent & 0xFFFF if size > 1 else word)
                contexts[8] = combine(longer >> 32 & 0xFF, <uint32_t>longer)
                contexts[9] = combine(longer >> 32 & 0xFFFF, <uint32_t>longer)
                contexts[10] = combine(longer >> 32, <uint32_t>longer)
                contexts[11] = combine(before, min(size, 12U) + 16 * (recent & 0xC0))
                contexts[12] = combine(after, min(size, 12U) + 16 * (recent & 0xC0))
                contexts[13] = combine(self.position >> 11, word)
            self.model.expected = stream[self.match.position]
            self.model.strength = match_strength(&self.match)
            stream[self.position] = symbol = self.model.code(stream[self.position])
            string[size] = <uint8_t>symbol
            self.position += 1
            size += 1
            recent, longer = recent << 8 | <uint8_t>symbol, longer << 8 | <uint8_t>symbol
            word = combine(word, symbol)
            follow_match(&self.match, stream, self.position, combine(0, recent), ENOUGH_MATCH)
        if self.model.coder.direction == DECODING:
            self.vocabulary.append(string, size - 1)
        return 0


def code_spellings(
    BitCoder coder not None, ParsedText text not None, Effort effort not None,
    uint32_t free_words=0, uint32_t free_spaces=0,
):
    """Code both vocabularies of a text whose tokens are known. A decoder's start empty.

    A coder that measures is not charged for the free strings, which come first and only train it.
    """
    cdef uint32_t* ids = <uint32_t*>text.ids.data
    spell(coder, text.words, text.n_words, free_words, ids, text.n_tokens, text.size, effort)
    cdef size_t rest = text.size - text.words.text.size
    spell(coder, text.spaces, text.n_spaces, free_spaces, NULL, 0, rest, effort)


cdef int spell(
    BitCoder coder, StringTable vocabulary, uint32_t n_strings, uint32_t n_free,
    const uint32_t* ids, size_t n_ids, size_t most_bytes, Effort effort,
) except -1:
    """`ids`, if any, bring the strings in one by one. These may hold `most_bytes` in all."""
    if 0 < n_strings <= n_free:
        return 0
    cdef double before = coder.bits
    cdef uint32_t n_bytes = coder.code_number(<uint32_t>vocabulary.text.size), id, after
    if n_bytes > most_bytes:
        fail("its vocabulary is longer than its text")
    cdef VocabularySpeller speller = VocabularySpeller(
        coder, vocabulary, n_bytes + n_strings, effort
    )
    cdef size_t at = 0
    with nogil:
        speller.start()
        for id in range(n_strings):
            while at < n_ids and ids[at] < id:
                at += 1
            after = ids[at + 1] if at + 1 < n_ids else 0
            if 0 < at < n_ids and ids[at - 1] < id:
                speller.code_string(ids[at - 1], speller.ending(ids[at - 1]), after)
            else:
                speller.code_string(0, 0, after)
            if id < n_free:
                coder.bits = before
    if vocabulary.text.size != n_bytes:
        fail("its vocabulary is not as long as it declares")
    return 0
