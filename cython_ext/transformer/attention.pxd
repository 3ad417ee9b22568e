# One key-value head's memory of one text, and attention over it.
#
# Keys and values are 8-bit weights in the layout of products.h. A panel of keys has 64 tokens as
# its outputs, and a panel of values has 64 channels as its outputs and all tokens as its inputs.

from libc.math cimport floor
from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memcpy, memmove

from .kernels cimport (
    PANEL,
    WEIGHT_ZERO,
    Product,
    RowScale,
    TransformerKernels,
    weight_place,
    whole_panels,
)

cdef enum:
    MOST_HEAD_WIDTH = 256


cdef struct HeadCache:
    size_t width
    size_t capacity  # in tokens
    uint8_t* keys
    uint8_t* values
    float* key_scales
    float* value_scales
    float* first_key  # of the first token, which is stored anew whenever the window moves
    float* first_value


cdef inline size_t head_cache_bytes(size_t width, size_t capacity) noexcept nogil:
    return 2 * (width * capacity + sizeof(float) * (capacity + width))


cdef inline HeadCache head_cache_at(uint8_t* memory, size_t width, size_t capacity) noexcept nogil:
    cdef float* floats = <float*>(memory + 2 * width * capacity)
    return HeadCache(
        width, capacity, memory, memory + width * capacity,
        floats, floats + capacity, floats + 2 * capacity, floats + 2 * capacity + width,
    )


cdef inline void find_angles(
    const double* frequencies, size_t width, size_t position, float* angles
) noexcept nogil:
    """The cosines, and then the sines, for a position: a short series, and five doublings."""
    cdef size_t i, _
    cdef double turns, x, x2, cosine, sine
    for i in range(width // 2):
        turns = frequencies[i] * position
        x = (turns - floor(turns + 0.5)) * (6.283185307179586 / 32)
        x2 = x * x
        cosine = 1 - x2 * (0.5 - x2 * (1 / 24.0 - x2 * (1 / 720.0)))
        sine = x * (1 - x2 * (1 / 6.0 - x2 * (1 / 120.0)))
        for _ in range(5):
            cosine, sine = cosine * cosine - sine * sine, 2 * sine * cosine
        angles[i], angles[width // 2 + i] = <float>cosine, <float>sine


cdef inline RowScale quantise_at_position(
    const TransformerKernels* kernels, const float* x, size_t width, const float* angles,
    int8_t* integers,
) noexcept nogil:
    """A query or a key, turned by its position's angles."""
    cdef float[MOST_HEAD_WIDTH] turned
    cdef size_t half = width // 2, i
    for i in range(half):
        turned[i] = x[i] * angles[i] - x[half + i] * angles[half + i]
    for i in range(half):
        turned[half + i] = x[half + i] * angles[i] + x[i] * angles[half + i]
    kernels.hadamard(turned, width)
    return kernels.quantise(turned, width, integers)


cdef inline void store_token(
    const TransformerKernels* kernels, HeadCache cache, size_t slot,
    const float* key, const float* value, const float* angles,
) noexcept nogil:
    cdef int8_t[MOST_HEAD_WIDTH] integers
    cdef size_t i
    cdef uint8_t* panel = cache.keys + slot // PANEL * PANEL * cache.width
    cache.key_scales[slot] = quantise_at_position(kernels, key, cache.width, angles, integers).scale
    for i in range(cache.width):
        panel[weight_place(slot % PANEL, i)] = integers[i] + WEIGHT_ZERO
    cache.value_scales[slot] = kernels.quantise(value, cache.width, integers).scale
    for i in range(cache.width):
        panel = cache.values + i // PANEL * PANEL * cache.capacity
        panel[weight_place(i % PANEL, slot)] = integers[i] + WEIGHT_ZERO


cdef inline void keep_first_token(
    HeadCache cache, const float* key, const float* value
) noexcept nogil:
    memcpy(cache.first_key, key, cache.width * sizeof(float))
    memcpy(cache.first_value, value, cache.width * sizeof(float))


cdef inline void drop_tokens(
    const TransformerKernels* kernels, HeadCache cache, size_t count, const float* angles
) noexcept nogil:
    """Forget the oldest of a full cache. The first token of the text takes the place, and the
    `angles`, of the oldest that is left: heads that have nothing to say attend to it."""
    cdef size_t kept = cache.capacity - count, panel
    cdef uint8_t* values
    memmove(cache.keys, cache.keys + count * cache.width, kept * cache.width)
    for panel in range(cache.width // PANEL):
        values = cache.values + panel * PANEL * cache.capacity
        memmove(values, values + count * PANEL, kept * PANEL)
    memmove(cache.key_scales, cache.key_scales + count, kept * sizeof(float))
    memmove(cache.value_scales, cache.value_scales + count, kept * sizeof(float))
    store_token(kernels, cache, 0, cache.first_key, cache.first_value, angles)


cdef struct AttentionRows:
    # A thread's queries for one head of keys, and the room for their work.
    size_t count
    int8_t* queries
    RowScale* query_scales
    size_t* lengths  # how many tokens each query sees. The last sees the most
    float* scores
    int8_t* weights  # these three have two rows for each query
    RowScale* weight_scales
    float* results


cdef inline void attend(
    const TransformerKernels* kernels, HeadCache cache, const AttentionRows* rows,
    const float* ones,
) noexcept nogil:
    """The answer to a query is the sum of its two rows of `results`."""
    cdef size_t n = whole_panels(rows.lengths[rows.count - 1]), width = cache.width
    cdef size_t panel, first, row, i
    cdef size_t stride = n + PANEL  # rows a power of two apart would crowd the processor's cache
    cdef const uint8_t* next_keys = cache.keys + head_cache_bytes(width, cache.capacity)
    cdef Product product = Product(
        cache.keys, cache.key_scales, rows.queries, rows.query_scales, rows.scores,
        width, rows.count, width, stride, NULL,
    )
    for panel in range(n // PANEL):
        first = panel * PANEL
        product.weights, product.scales = cache.keys + first * width, cache.key_scales + first
        product.outputs, product.upcoming = rows.scores + first, cache.values + first * width
        kernels.multiply(&product)
    for row in range(rows.count):
        # A later token gets a weight of exactly 0, so a batch gives the same bits as steps.
        for i in range(rows.lengths[row], n):
            rows.scores[row * stride + i] = -1e30
        kernels.attention_weights(
            rows.scores + row * stride, cache.value_scales, n, rows.weights + 2 * row * stride,
            rows.weights + (2 * row + 1) * stride, rows.weight_scales + 2 * row,
        )
    product = Product(
        cache.values, ones, rows.weights, rows.weight_scales, rows.results,
        n, 2 * rows.count, stride, width, NULL,
    )
    for panel in range(width // PANEL):
        first = panel * PANEL
        product.weights = cache.values + first * cache.capacity
        product.outputs, product.upcoming = rows.results + first, next_keys + first * n
        kernels.multiply(&product)
