"""Learns the pooling of a chain from a sample of held-out tokens and the counts of the rest."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset

from ..counting.schemes cimport MAX_ORDER
from ..counting.tables cimport Table
from ..lsa.pooling cimport KINDS, Part, end_round, kind_of, parts_for, start_parts
from ..runtime.buffer cimport Buffer
from .banded_pooling cimport BANDS, Pooling, at_stake, band_of, handed_share
from .counter cimport CountedNgram
from .weigher cimport Weigher

cdef int ROUNDS = 16


cdef struct Prediction:  # what one context says of one token, in shares of its total weight
    float own, unseen
    float own_stake             # how much of `own` is in question
    float stakes[BANDS][KINDS]  # and of the weights of all the words of each band and kind
    uint32_t tokens             # 0 if the context has nothing to say
    uint8_t band, kind


@cython.final
cdef class PoolingFitter:
    cdef Buffer predictions
    cdef bytearray memory
    cdef Pooling* pooling
    cdef size_t n_tokens
    cdef int longest

    def __init__(self, size_t n_tokens, int longest, const uint8_t[::1] bands not None):
        """`bands` has a number for each word, which grows with its rarity."""
        if longest > MAX_ORDER + 1:
            raise ValueError("the order is out of range")
        self.n_tokens, self.longest, self.predictions = n_tokens, longest, Buffer()
        self.predictions.reset(n_tokens * longest, sizeof(Prediction))
        self.memory = bytearray(sizeof(Pooling) + len(bands))
        self.pooling = <Pooling*><char*>self.memory
        cdef uint8_t* own_bands = self.pooling.bands
        cdef Py_ssize_t word
        for word in range(bands.shape[0]):
            own_bands[word] = min(bands[word], BANDS - 1)

    def observe(self, Weigher weigher not None, int order, const uint32_t[:, ::1] ngrams not None,
                const int64_t[:, ::1] occurrences not None):
        """Each occurrence is a token's number in the sample, the range of `ngrams` that extend its
        context, and its own place in them. Equal ranges adjoin.
        """
        cdef const CountedNgram* counted = <const CountedNgram*>&ngrams[0, 0]
        cdef const Table* table = NULL
        cdef Prediction context
        cdef Prediction* prediction
        cdef int64_t start = -1, size
        cdef Py_ssize_t i
        weigher.rule.enter()
        try:
            for i in range(occurrences.shape[0]):
                if occurrences[i, 1] != start:
                    start, size = occurrences[i, 1], occurrences[i, 2] - occurrences[i, 1]
                    table = weigher.table(counted + start, size, 1)
                    context = of_context(self, weigher, table, counted + start, size)
                prediction = <Prediction*>self.predictions.data + (
                    occurrences[i, 0] * self.longest + order)
                prediction[0] = context
                add_token(self, weigher, table, counted + occurrences[i, 3], prediction)
        finally:
            weigher.rule.leave()

    def learn(self):
        """The pooling that explains the sample best, for `Weigher.weigh`."""
        cdef const Prediction* chains = <Prediction*>self.predictions.data
        cdef size_t token
        cdef int band
        with nogil:
            for band in range(BANDS):
                start_parts(self.pooling.parts[band])
            for _ in range(ROUNDS):
                for token in range(self.n_tokens):
                    add_expected_counts(chains + token * self.longest, self.longest, self.pooling)
                for band in range(BANDS):
                    end_round(self.pooling.parts[band])
        return self.memory


cdef Prediction of_context(
    PoolingFitter self, Weigher weigher, const Table* table, const CountedNgram* counted, size_t n
) noexcept:
    cdef double total = table.seen_mass + table.unseen_mass
    cdef Prediction prediction
    cdef uint32_t count
    cdef size_t i
    memset(&prediction, 0, sizeof(Prediction))
    if table.tokens:
        prediction.unseen = table.unseen_mass / total
        prediction.tokens = min(table.tokens, 1U << 30)
    for i in range(n):
        count = counted[i].counts[1]
        if count and table.unseen_mass:
            prediction.stakes[band_of(self.pooling, counted[i].word)][kind_of(count)] += (
                at_stake(weigher.rule, table, count) / total)
    return prediction


cdef void add_token(
    PoolingFitter self, Weigher weigher, const Table* table, const CountedNgram* token,
    Prediction* prediction
) noexcept:
    cdef double total = table.seen_mass + table.unseen_mass
    cdef uint32_t count = token.counts[1]
    if count:
        prediction.own = weigher.rule.weight(table, count) / total
        prediction.band, prediction.kind = band_of(self.pooling, token.word), kind_of(count)
        if table.unseen_mass:
            prediction.own_stake = at_stake(weigher.rule, table, count) / total


cdef inline void add_expected_counts(
    const Prediction* chain, int longest, Pooling* pooling
) noexcept nogil:
    """One token's share of a round of expectation-maximisation."""
    cdef double[MAX_ORDER + 1] shorter, escapes
    cdef double[MAX_ORDER + 1][BANDS][KINDS] shares
    cdef double chance = chain[0].own if chain[0].own else chain[0].unseen, credit
    cdef const Prediction* link
    cdef Part* parts
    cdef int order, band, kind, known = 1
    while known < longest and chain[known].tokens:
        order, link, known = known, chain + known, known + 1
        shorter[order], escapes[order] = chance, link.unseen
        for band in range(BANDS):
            parts = parts_for(pooling.parts[band], order, link.tokens)
            for kind in range(KINDS):
                shares[order][band][kind] = handed_share(parts + kind)
                escapes[order] += shares[order][band][kind] * link.stakes[band][kind]
        chance = (link.own - shares[order][link.band][link.kind] * link.own_stake
                  + escapes[order] * chance)
    if not chance > 0:
        return
    credit = 1 / chance
    for order in range(known - 1, 0, -1):
        link = chain + order
        parts_for(pooling.parts[link.band], order, link.tokens)[link.kind].kept += (
            credit * (1 - shares[order][link.band][link.kind]) * link.own_stake)
        for band in range(BANDS):
            parts = parts_for(pooling.parts[band], order, link.tokens)
            for kind in range(KINDS):
                parts[kind].handed += (
                    credit * shorter[order] * shares[order][band][kind] * link.stakes[band][kind])
        credit *= escapes[order]
