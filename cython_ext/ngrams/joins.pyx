"""Random access to one part of a level, for algorithms that stream all their other arrays.

A place outside the part is left for another pass.
"""

from libc.stdint cimport uint32_t, uint64_t

from ..runtime.hints cimport prefetch

cdef enum:
    AHEAD = 24  # items between a prefetch and its use
    GROUP = 64  # searches that wait for memory together


def gather_part(const float[::1] part not None, uint32_t first, const uint32_t[::1] places not None,
                float[::1] out not None):
    """`part` holds the values of the places from `first` on."""
    cdef size_t n = same_length(len(places), len(out)), size = part.shape[0], i
    cdef uint32_t place
    with nogil:
        for i in range(n):
            place = places[i] - first
            if place < size:
                out[i] = part[place]


def scatter_part(float[::1] part not None, uint32_t first, const uint32_t[::1] places not None,
                 const float[::1] values not None, bint adds):
    """Add each value to that at its place, or else keep the larger. Any value replaces NaN."""
    cdef size_t n = same_length(len(places), len(values)), size = part.shape[0], i
    cdef uint32_t place
    with nogil:
        for i in range(n if size else 0):
            prefetch(&part[min(<uint32_t>(places[min(i + AHEAD, n - 1)] - first), size - 1)])
            place = places[i] - first
            if place >= size:
                continue
            if adds:
                part[place] += values[i]
            else:
                part[place] = part[place] if part[place] > values[i] else values[i]


def find_in_part(const uint32_t[::1] starts not None, const uint32_t[::1] level_words not None,
                 uint32_t first_context, uint32_t first, uint32_t n_words,
                 const uint32_t[::1] contexts not None, const uint32_t[::1] words not None,
                 uint32_t[::1] out not None):
    """Write the number of each n-gram that is there. The contexts from `first_context` on have
    the `level_words` between their `starts`, and `first` is the number of the first of those.
    """
    cdef size_t n = same_length(same_length(len(contexts), len(words)), len(out))
    cdef size_t n_contexts = starts.shape[0] - 1, group, n_inside, i, j
    cdef size_t[GROUP] inside, guesses
    cdef uint32_t context, word
    cdef size_t at, start, end
    cdef uint64_t scale = (<uint64_t>1 << 32) // n_words
    if starts[n_contexts] != level_words.shape[0]:
        raise ValueError("the contexts do not add up to the n-grams")
    with nogil:
        for group in range((n + GROUP - 1) // GROUP if level_words.shape[0] else 0):
            n_inside = 0
            for i in range(group * GROUP, min((group + 1) * GROUP, n)):
                context = contexts[i] - first_context
                prefetch(&starts[min(context, n_contexts)])
                inside[n_inside] = i
                n_inside += context < n_contexts and words[i] < n_words
            for j in range(n_inside):
                context = contexts[inside[j]] - first_context
                start, end = starts[context], starts[context + 1]
                guesses[j] = start + (words[inside[j]] * scale * (end - start) >> 32)
                prefetch(&level_words[0] + guesses[j])
            for j in range(n_inside):
                context, word = contexts[inside[j]] - first_context, words[inside[j]]
                at, start, end = guesses[j], starts[context], starts[context + 1]
                if start < end:
                    at = search(&level_words[0], start, end, at, word)
                    if level_words[at] == word:
                        out[inside[j]] = first + at


cdef inline size_t search(
    const uint32_t* words, size_t start, size_t end, size_t at, uint32_t word
) noexcept nogil:
    """Where `word` is, if anywhere, in a range that is not empty. Steps double away from `at`."""
    cdef size_t step = 1
    while words[at] != word and end - start > 1:
        if words[at] < word:
            start, at = at, at + step
        else:
            end, at = at, at - min(step, at - start)
        if end == start:
            break
        if not start < at < end:
            at = start + (end - start) // 2
        step = min(2 * step, end - start)
    return at


cdef size_t same_length(size_t one, size_t other) except? 0:
    if one != other:
        raise ValueError("the arrays differ in length")
    return one
