"""Finds where a block changes from one kind of data to another, by the frequencies of its bytes.

The stretch that is farthest from all clusters starts the next. Viterbi's algorithm then gives each
window the cluster that codes it best, at a price for each change of cluster.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from ..runtime.buffer cimport Buffer
from ..runtime.portable_math cimport log2

cdef enum:
    N_SYMBOLS = 72
    PADDING = 0       # NUL, which fills out the files in a tar, says nothing of their kind
    MOST_CLUSTERS = 24
    WINDOW = 2048     # bytes
    COUNTED = 51      # bytes that are counted, at the start of every STEP
    STEP = 256
    BIT = 256         # costs are integers in this unit
    FAR = 28          # for each byte: the excess cost that sets two kinds of data apart
    SWITCH_PRICE = 600 * BIT
    LEAST_WINDOWS = 4  # of a cluster
    N_ROUNDS = 3

cdef uint8_t[256] SYMBOLS
cdef int value
# These have a symbol each. Small letters are among them, so that languages are told apart.
SINGLES = b"\0\t\n\r !\"#$%&'()*+,-./0:;<=>?@[\\_`{|abcdefghijklmnopqrstuvwxyz"
GROUPS = [*(bytes([byte]) for byte in SINGLES), b"]}^~", b"123456789", b"ACGT", b"FHIJ",
          b"BDEKLMNOPQRSUVWXYZ", bytes(range(0x80, 0xC0)), bytes(range(0xC0, 0xD0)),
          bytes(range(0xD0, 0xE0)), bytes(range(0xE0, 0xE3)), bytes(range(0xE3, 0xF0)),
          bytes(range(0xF0, 0x100)), bytes(range(256))]
for value in range(256):
    SYMBOLS[value] = [value in group for group in GROUPS].index(True)


cdef struct ByteCluster:
    uint32_t counts[N_SYMBOLS]
    uint32_t n_windows
    int32_t costs[N_SYMBOLS]
    int64_t distance  # of a stretch, from the nearest cluster


cdef void add_window(ByteCluster* cluster, const uint16_t* counts) noexcept nogil:
    cdef int symbol
    for symbol in range(N_SYMBOLS):
        cluster.counts[symbol] += counts[symbol]
    cluster.n_windows += 1


cdef void set_costs(ByteCluster* cluster) noexcept nogil:
    """A cost has a cap, or a few strange bytes would outweigh the rest."""
    cdef double total = 1
    cdef int symbol
    for symbol in range(1, N_SYMBOLS):
        total += cluster.counts[symbol]
    for symbol in range(1, N_SYMBOLS):
        cluster.costs[symbol] = <int32_t>(-BIT * log2(cluster.counts[symbol] / total + 0.001))


cdef int64_t excess(const ByteCluster* cluster, const ByteCluster* model) noexcept nogil:
    """What each byte of a cluster costs more under another's frequencies."""
    cdef int64_t more = 0, total = 1
    cdef int symbol
    for symbol in range(1, N_SYMBOLS):
        more += <int64_t>cluster.counts[symbol] * (model.costs[symbol] - cluster.costs[symbol])
        total += cluster.counts[symbol]
    return more // total


@cython.final
cdef class Segmenter:
    cdef const uint8_t* data
    cdef size_t size, n_windows
    cdef Buffer count_memory, label_memory, switch_memory
    cdef uint16_t* counts  # by window and symbol
    cdef uint8_t* labels   # by window
    cdef ByteCluster clusters[MOST_CLUSTERS]
    cdef int n_clusters

    def __cinit__(self, bytes block):
        self.data, self.size, self.n_windows = block, len(block), len(block) // WINDOW
        self.count_memory, self.label_memory, self.switch_memory = Buffer(), Buffer(), Buffer()
        self.counts = <uint16_t*>self.count_memory.reset(self.n_windows + 1, 2 * N_SYMBOLS)
        self.labels = <uint8_t*>self.label_memory.reset(self.n_windows + 1, 1)
        self.switch_memory.reset(self.n_windows + 1, sizeof(uint32_t))

    cdef void count_bytes(self) noexcept nogil:
        cdef size_t step, at
        cdef uint16_t* counts
        for step in range(self.n_windows * (WINDOW // STEP)):
            counts = self.counts + step // (WINDOW // STEP) * N_SYMBOLS
            for at in range(step * STEP, step * STEP + COUNTED):
                counts[SYMBOLS[self.data[at]]] += 1

    cdef int seed_clusters(self, Buffer memory) except -1 nogil:
        cdef size_t length = min(max(self.n_windows // 64, 3U), 24U), window, i
        cdef size_t n_stretches = self.n_windows // length
        cdef ByteCluster* stretches = <ByteCluster*>memory.reset(n_stretches, sizeof(ByteCluster))
        cdef ByteCluster* farthest = stretches
        for window in range(n_stretches * length):
            add_window(stretches + window // length, self.counts + window * N_SYMBOLS)
        for i in range(n_stretches):
            set_costs(stretches + i)
            stretches[i].distance = 64 * BIT
        while n_stretches and farthest.distance > FAR and self.n_clusters < MOST_CLUSTERS:
            self.clusters[self.n_clusters] = farthest[0]
            for i in range(n_stretches):
                stretches[i].distance = min(
                    stretches[i].distance, excess(stretches + i, self.clusters + self.n_clusters)
                )
            for i in range(n_stretches):
                farthest = stretches + i if stretches[i].distance > farthest.distance else farthest
            self.n_clusters += 1
        return 0

    cdef void label_windows(self) noexcept nogil:
        cdef uint32_t* switched = <uint32_t*>self.switch_memory.data  # a bit for each cluster
        cdef int32_t[MOST_CLUSTERS] totals  # beyond the least
        cdef int32_t least, total
        cdef size_t window
        cdef int best, cluster, symbol
        memset(totals, 0, sizeof(totals))
        for window in range(self.n_windows):
            switched[window] = best = 0
            for cluster in range(self.n_clusters):
                switched[window] |= (totals[cluster] > SWITCH_PRICE) << cluster
                total = min(totals[cluster], SWITCH_PRICE)
                for symbol in range(N_SYMBOLS):
                    total += self.counts[window * N_SYMBOLS + symbol] * (
                        self.clusters[cluster].costs[symbol]
                    )
                totals[cluster] = total
                best = cluster if total < totals[best] else best
            self.labels[window], least = best, totals[best]
            for cluster in range(self.n_clusters):
                totals[cluster] -= least
        for window in reversed(range(1, self.n_windows)):
            if not switched[window] >> self.labels[window] & 1:
                self.labels[window - 1] = self.labels[window]

    cdef void refit_clusters(self) noexcept nogil:
        """Those that are small, or near an earlier one, are dropped."""
        cdef ByteCluster* clusters = self.clusters
        cdef int n_kept = 0, cluster, other
        cdef size_t window
        memset(clusters, 0, sizeof(self.clusters))
        for window in range(self.n_windows):
            add_window(clusters + self.labels[window], self.counts + window * N_SYMBOLS)
        for cluster in range(self.n_clusters):
            set_costs(clusters + cluster)
            other = 0
            while other < n_kept and 2 * FAR < (
                excess(clusters + cluster, clusters + other)
                + excess(clusters + other, clusters + cluster)
            ):
                other += 1
            if other == n_kept and clusters[cluster].n_windows >= LEAST_WINDOWS:
                clusters[n_kept] = clusters[cluster]
                n_kept += 1
        self.n_clusters = n_kept

    cdef size_t best_cut(self, size_t window, size_t after) noexcept nogil:
        """Near the start of a window whose label is new: at a line's start, if there is one."""
        cdef const int32_t* old = self.clusters[self.labels[window - 1]].costs
        cdef const int32_t* new = self.clusters[self.labels[window]].costs
        cdef size_t best = max(window * WINDOW, after + 1), at
        cdef int32_t total = 0, least = 0x7FFFFFFF
        for at in range(max((window - 1) * WINDOW, after), (window + 1) * WINDOW - 1):
            total += old[SYMBOLS[self.data[at]]] - new[SYMBOLS[self.data[at]]]
            if total < least and self.data[at] == c"\n":
                best, least = at + 1, total
        return best


def find_segments(bytes block not None):
    """Each stretch of one kind of data, as its end and a number for its kind."""
    cdef Segmenter segmenter = Segmenter(block)
    cdef Buffer stretches = Buffer()
    cdef size_t window, cut = 0
    with nogil:
        segmenter.count_bytes()
        segmenter.seed_clusters(stretches)
        for _ in range(N_ROUNDS):
            if segmenter.n_clusters > 1:
                segmenter.label_windows()
                segmenter.refit_clusters()
        if segmenter.n_clusters > 1:
            segmenter.label_windows()
    if segmenter.n_clusters <= 1:
        return [(len(block), 0)]
    segments = []
    for window in range(1, segmenter.n_windows):
        if segmenter.labels[window] != segmenter.labels[window - 1]:
            cut = segmenter.best_cut(window, cut)
            segments.append((cut, segmenter.labels[window - 1]))
    return [*segments, (len(block), segmenter.labels[segmenter.n_windows - 1])]
