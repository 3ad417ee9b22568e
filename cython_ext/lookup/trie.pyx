"""The probability of each token, from a stored model's levels of n-grams.

It descends from KenLM's trie (Heafield, 2011), but runs from the first word to the last.

A trained model interpolates: P = weight + escape * (P after the shorter context). Any other
backs off, in logarithms: log P = weight, or else escape + (the shorter log P).

A batch of tokens goes through the levels together. So the slot that a token needs next is
known long before it is read, and can be on its way from memory.
"""

cimport cython
from libc.math cimport pow
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from ..runtime.hints cimport prefetch
from .level cimport (
    CODES, MAX_LENGTH, OVERHANG, TrieLevel, escape_at, guess, shape_of, start_at, weight_at, word_at
)
from .word_index cimport BOUNDARY

LONGEST, N_CODES = MAX_LENGTH, CODES  # for Python
cdef uint64_t NO_SLOT = -1


cdef struct Search:  # for one token among the extensions of its context
    uint64_t start, end, guess


cdef struct Match:
    uint64_t slot
    uint32_t next_place  # of the token that follows it


@cython.final
cdef class Trie:
    def __init__(self, list levels not None, list sizes not None, const float[::1] codebooks,
                 bint backs_off, double unknown_bits):
        """`codebooks` is empty, or has the weights and escapes of every level but the first."""
        cdef const uint8_t[::1] slots
        cdef TrieLevel* level
        cdef int k
        cdef bint is_last, quantized
        if not 1 <= len(levels) == len(sizes) <= MAX_LENGTH:
            raise ValueError("its order is out of range")
        self.longest, self.n_words, self.owners = len(levels), sizes[0], [codebooks]
        self.backs_off, self.unknown_bits = backs_off, unknown_bits
        if codebooks.shape[0] not in (0, 2 * CODES * (self.longest - 1)):
            raise ValueError("its codebooks have the wrong size")
        for k in range(self.longest):
            slots, level = levels[k], &self.levels[k]
            is_last, quantized = k + 1 == self.longest, k and codebooks.shape[0]
            level.shape = shape_of(self.n_words, 0 if is_last else sizes[k + 1], is_last, quantized)
            level.size = sizes[k]
            if slots.shape[0] != (sizes[k] + 1) * level.shape.stride + OVERHANG:
                raise ValueError("a level of n-grams has the wrong size")
            level.slots = &slots[0]
            if quantized:
                level.weights = &codebooks[2 * CODES * (k - 1)]
                level.escapes = level.weights + CODES
            self.owners.append(slots)

    cdef void look_up(
        self, const uint32_t* ids, size_t n, int longest, double* chances, uint8_t* lengths
    ) noexcept nogil:
        # Each call is inlined with its constants.
        cdef bint quantized = self.levels[1].weights != NULL
        if self.backs_off and quantized:
            walk(self.levels, ids, n, longest, chances, lengths, True, True)
        elif self.backs_off:
            walk(self.levels, ids, n, longest, chances, lengths, True, False)
        elif quantized:
            walk(self.levels, ids, n, longest, chances, lengths, False, True)
        else:
            walk(self.levels, ids, n, longest, chances, lengths, False, False)

    cdef double advance(self, TrieState* state, uint32_t id, int* matched) noexcept nogil:
        cdef Search[MAX_LENGTH] searches
        cdef const TrieLevel* levels = self.levels
        cdef int n = min(state.length, self.longest - 1), k
        cdef uint64_t slot = id, context
        cdef double chance = weight_at(levels, id)
        for k in range(n):
            if state.slots[k] < levels[k].size:  # unless it is not listed, or is another model's
                searches[k] = start_search(levels + k, levels + k + 1, state.slots[k], id)
                prefetch(levels[k + 1].slots + searches[k].guess * levels[k + 1].shape.stride)
        matched[0], state.length = 1, is_context(self, 0, id)
        for k in range(n):
            context, state.slots[k], slot = state.slots[k], slot, NO_SLOT
            if context < levels[k].size:
                chance = after_escape(chance, escape_at(levels + k, context), self.backs_off)
                context = find(levels + k + 1, &searches[k], id)
                if context != searches[k].end:
                    slot, matched[0] = context, k + 2
                    chance = with_weight(chance, weight_at(levels + k + 1, slot), self.backs_off)
                    state.length = k + 2 if is_context(self, k + 1, slot) else state.length
        state.slots[n], state.length = slot, 0 if id == BOUNDARY else state.length
        return self.token_bits(id, chance)

    cdef double escape_bits(self, const TrieState* state) noexcept nogil:
        cdef double bits = 0
        cdef int k
        for k in range(min(state.length, self.longest - 1)):
            if state.slots[k] < self.levels[k].size:
                bits += self.bits(escape_at(&self.levels[k], state.slots[k]))
        return bits

    cdef bint next_ngram(self, TriePath* path, int k) noexcept nogil:
        cdef const TrieLevel* level = &self.levels[k]
        cdef uint64_t slot
        for slot in range(path.slots[k] + 1, level.size):
            while k and start_at(level - 1, path.slots[k - 1] + 1) <= slot:
                if not self.next_ngram(path, k - 1):
                    return False
            if k and path.slots[k - 1] < 0:  # only in a forged file
                return False
            if not k or slot == 0 or slot == start_at(level - 1, path.slots[k - 1]) or (
                word_at(level, slot) != word_at(level, slot - 1)
            ):
                path.slots[k], path.numbers[k] = slot, path.numbers[k] + 1
                return True
        return False

    def score(self, const uint32_t[::1] ids not None, double[::1] bits not None,
              uint8_t[::1] lengths not None):
        """Write the bits of each id after those before it, and the length of its n-gram."""
        cdef double[BATCH] chances
        cdef uint8_t[BATCH] matched
        cdef size_t n = ids.shape[0], done = 0, start, i
        if not ids.shape[0] == bits.shape[0] == lengths.shape[0]:
            raise ValueError("the arrays differ in length")
        for i in range(n):
            checked(self, ids[i])
        with nogil:
            while done < n:
                start = done - min(done, <size_t>self.longest - 1)
                self.look_up(&ids[start], min(n - start, <size_t>BATCH), self.longest,
                             chances, matched)
                for i in range(done, min(n, start + BATCH)):
                    bits[i] = self.token_bits(ids[i], chances[i - start])
                    lengths[i] = matched[i - start]
                done = start + BATCH

    def step(self, tuple history not None, uint32_t id):
        """The shortest history that predicts as `history` and `id` do, and the bits of `id`."""
        cdef uint32_t[MAX_LENGTH] ids
        cdef double[MAX_LENGTH] chances
        cdef uint8_t[MAX_LENGTH] lengths
        cdef int n = read_history(self, history, ids), kept
        ids[n] = checked(self, id)
        self.look_up(ids, n + 1, self.longest, chances, lengths)
        kept = min(1 if id == BOUNDARY else lengths[n], self.longest - 1)
        return (history + (id,))[n + 1 - kept:], self.token_bits(id, chances[n])

    def distribution(self, tuple history not None, double[::1] out not None):
        """Write the probability that each id follows. The unknown words count as one."""
        cdef uint32_t[MAX_LENGTH] ids
        cdef int n = read_history(self, history, ids), length, k
        cdef const TrieLevel* level = &self.levels[0]
        cdef Search search
        cdef uint64_t slot
        cdef uint32_t word
        cdef double escape
        if out.shape[0] != self.n_words:
            raise ValueError("the array needs one item for each word")
        for word in range(self.n_words):
            out[word] = linear(self, weight_at(level, word))
        for length in range(1, n + 1):
            slot = ids[n - length]
            for k in range(1, length):
                level = &self.levels[k]
                search = start_search(level - 1, level, slot, ids[n - length + k])
                slot = find(level, &search, ids[n - length + k])
                if slot == search.end:
                    break
            else:
                level = &self.levels[length]
                search = start_search(level - 1, level, slot, 0)
                escape = linear(self, escape_at(level - 1, slot))
                for word in range(self.n_words):
                    out[word] *= escape
                for slot in range(search.start, search.end):
                    word = word_at(level, slot)
                    if word < self.n_words and (
                        slot == search.start or word != word_at(level, slot - 1)
                    ):
                        out[word] = linear(self, weight_at(level, slot)) + (
                            0.0 if self.backs_off else out[word])


cdef inline void walk(
    const TrieLevel* levels, const uint32_t* ids, size_t n, int longest, double* chances,
    uint8_t* lengths, bint backs_off, bint quantized
) noexcept nogil:
    cdef Match[BATCH] matches  # the n-grams of the last length, each of which is a context
    cdef Search[BATCH] searches
    cdef TrieLevel level = levels[0]  # a copy, which the compiler knows that no store changes
    cdef TrieLevel shorter
    cdef size_t n_matches = n - (n > 0), n_searches, i
    cdef uint32_t place, word
    cdef uint64_t slot
    cdef int k
    level.weights = level.escapes = NULL
    for i in range(n):
        chances[i], lengths[i], matches[i] = weight_at(&level, ids[i]), 1, Match(ids[i], i + 1)
    for k in range(1, longest):
        shorter, level, n_searches, n_matches = level, levels[k], n_matches, 0
        if not quantized:
            level.weights = shorter.escapes = NULL
        for i in range(n_searches):
            place = matches[i].next_place
            searches[i] = start_search(&shorter, &level, matches[i].slot, ids[place])
            prefetch(level.slots + searches[i].guess * level.shape.stride - 16)
            prefetch(level.slots + searches[i].guess * level.shape.stride + 40)
            chances[place] = after_escape(
                chances[place], escape_at(&shorter, matches[i].slot), backs_off)
        for i in range(n_searches):
            place = matches[i].next_place
            word = ids[place]
            slot = find(&level, &searches[i], word)
            if slot != searches[i].end:
                chances[place] = with_weight(chances[place], weight_at(&level, slot), backs_off)
                lengths[place], matches[n_matches] = k + 1, Match(slot, place + 1)
                n_matches += (place + 1 < n) & (word != BOUNDARY)


cdef inline double after_escape(double chance, float escape, bint backs_off) noexcept nogil:
    return chance + escape if backs_off else chance * escape


cdef inline double with_weight(double chance, float weight, bint backs_off) noexcept nogil:
    return weight if backs_off else chance + weight


cdef inline bint is_context(Trie self, int k, uint64_t slot) noexcept nogil:
    """Whether the n-gram makes any difference to the word after it."""
    cdef const TrieLevel* level = &self.levels[k]
    return k + 1 < self.longest and (
        escape_at(level, slot) != (0 if self.backs_off else 1)
        or start_at(level, slot) != start_at(level, slot + 1))


cdef inline Search start_search(
    const TrieLevel* shorter, const TrieLevel* level, uint64_t context, uint32_t word
) noexcept nogil:
    """Within `level`, whatever a forged file says."""
    cdef Search search
    search.end = min(start_at(shorter, context + 1), level.size)
    search.start = min(start_at(shorter, context), search.end)
    search.guess = search.start + guess(&level.shape, word, search.end - search.start)
    return search


cdef inline uint64_t find(
    const TrieLevel* level, const Search* search, uint32_t word
) noexcept nogil:
    """The word's first slot, or the end of the range."""
    cdef uint64_t slot = search.guess
    if word_at(level, slot) < word:
        while slot < search.end and word_at(level, slot) < word:
            slot += 1
    else:
        while slot > search.start and word_at(level, slot - 1) >= word:
            slot -= 1
    return slot if word_at(level, slot) == word else search.end


cdef inline double linear(Trie self, float value) noexcept nogil:
    return pow(10, value) if self.backs_off else value


cdef inline uint32_t checked(Trie self, uint32_t id) except? 0:
    if id >= self.n_words:
        raise ValueError("the state or the ids are not this model's")
    return id


cdef int read_history(Trie self, tuple history, uint32_t* ids) except -1:
    cdef int i
    if len(history) >= self.longest:
        raise ValueError("the state is not this model's")
    for i in range(len(history)):
        ids[i] = checked(self, history[i])
    return len(history)
