"""The transformer's forward pass, over several texts in lockstep.

Every scale belongs to one token, so the bits do not depend on what else is in a batch.
"""

cimport cython
from libc.stdint cimport int8_t, uint8_t, uint32_t
from libc.string cimport memset

from ..mixing.hashing cimport aligned_table
from ..runtime.buffer cimport Buffer
from .attention cimport (
    AttentionRows,
    HeadCache,
    attend,
    drop_tokens,
    find_angles,
    head_cache_at,
    head_cache_bytes,
    keep_first_token,
    quantise_at_position,
    store_token,
)
from .kernels cimport PANEL, TILE_ROWS, Product, RowScale, best_kernels, whole_panels
from .team cimport ThreadTeam
from .weights cimport PanelMatrix, TransformerLayer, TransformerShape, TransformerWeights


@cython.final
cdef class ForwardPass:
    """Reads `n_lanes` texts of up to `length` tokens each, up to `most_steps` at a time."""

    def __cinit__(
        self, TransformerWeights weights not None, size_t n_lanes, size_t length,
        size_t most_steps, ThreadTeam team not None,
    ):
        if not (0 < n_lanes <= MOST_LANES and length and most_steps):
            raise ValueError("the number of lanes or of tokens is out of range")
        self.weights, self.shape, self.kernels = weights, weights.shape, best_kernels()
        self.team, self.n_lanes, self.memory = team, n_lanes, []
        cdef TransformerShape* shape = &self.shape
        cdef size_t head = shape.head_width, group = shape.n_heads // shape.n_kv_heads, i
        cdef size_t rows = n_lanes * min(most_steps, length, MOST_ROWS // n_lanes)
        cdef size_t inner = max(shape.width, shape.mlp_width, shape.n_heads * head)
        self.capacity, self.most_rows = whole_panels(min(length, shape.window)), rows
        self.caches = <uint8_t*>self.allocate(
            n_lanes * shape.n_layers * shape.n_kv_heads, head_cache_bytes(head, self.capacity)
        )
        self.tokens = <uint32_t*>self.allocate(rows, sizeof(uint32_t))
        self.stream = <float*>self.allocate(rows * shape.width, sizeof(float))
        self.floats = <float*>self.allocate(rows * max(shape.n_tokens, 3 * inner), sizeof(float))
        self.attended = <float*>self.allocate(rows * shape.n_heads * head, sizeof(float))
        self.integers = <int8_t*>self.allocate(rows, inner)
        self.row_scales = <RowScale*>self.allocate(rows, sizeof(RowScale))
        self.angles = <float*>self.allocate(rows * head, sizeof(float))
        self.attention = <AttentionRows*>self.allocate(team.size, sizeof(AttentionRows))
        rows = max(group, <size_t>TILE_ROWS)
        for i in range(team.size):
            self.attention[i] = AttentionRows(
                0,
                <int8_t*>self.allocate(rows, head),
                <RowScale*>self.allocate(rows, sizeof(RowScale)),
                <size_t*>self.allocate(rows, sizeof(size_t)),
                <float*>self.allocate(rows * (self.capacity + PANEL), sizeof(float)),
                <int8_t*>self.allocate(2 * rows, self.capacity + PANEL),
                <RowScale*>self.allocate(2 * rows, sizeof(RowScale)),
                <float*>self.allocate(2 * rows * head, sizeof(float)),
            )
        for i in range(PANEL):
            self.ones[i] = 1

    def logits(self, const uint32_t[::1] tokens not None):
        """Read the same number of tokens in each lane. Returns a row of logits, in bits, for each.

        Only as many are read as one call has room for.
        """
        cdef size_t length = len(tokens) // self.n_lanes, n_steps = min(length, self.room()), row
        if n_steps == 0:
            raise ValueError("there is no token to read, or no room for one")
        for row in range(n_steps * self.n_lanes):
            self.tokens[row] = tokens[row // n_steps * length + row % n_steps]
            if self.tokens[row] >= self.shape.n_tokens:
                raise ValueError("a token is not in the vocabulary")
        with nogil:
            self.read(n_steps)
        return (<char*>self.floats)[:self.n_rows * self.stride * sizeof(float)]

    cdef void* allocate(self, size_t count, size_t item_size) except NULL:
        if count > <size_t>-1 // 4 // item_size:
            raise MemoryError
        cdef Buffer memory = Buffer()
        self.memory.append(memory)
        return aligned_table(memory, count * item_size)

    cdef HeadCache cache(self, size_t lane, size_t layer, size_t head) noexcept nogil:
        cdef size_t index = (layer * self.n_lanes + lane) * self.shape.n_kv_heads + head
        cdef size_t width = self.shape.head_width
        return head_cache_at(
            self.caches + index * head_cache_bytes(width, self.capacity), width, self.capacity
        )

    cdef size_t room(self) noexcept nogil:
        cdef size_t free = self.capacity - (self.position - self.n_dropped)
        if free == 0 and self.capacity == self.shape.window:
            free = window_step(self.capacity)
        return min(free, self.most_rows // self.n_lanes)

    cdef void read(self, size_t n_steps) noexcept nogil:
        cdef TransformerShape* shape = &self.shape
        cdef const double* frequencies = self.weights.frequencies
        cdef size_t head = shape.head_width, step, index
        cdef const TransformerLayer* layer
        self.n_steps, self.n_rows = n_steps, n_steps * self.n_lanes
        if self.position - self.n_dropped == self.capacity:
            self.n_dropped += window_step(self.capacity)
            find_angles(frequencies, head, self.n_dropped, self.angles)
            self.run(move_windows, shape.n_layers)
        for step in range(n_steps):
            find_angles(frequencies, head, self.position + step, self.angles + step * head)
        self.run(embed, self.n_rows)
        for index in range(shape.n_layers):
            self.layer, layer = index, self.weights.layers + index
            self.norm_and_multiply(layer.attention_gains, &layer.query_key_value)
            self.run(store_keys_and_values, self.n_rows)
            self.run(attend_heads, self.n_lanes * shape.n_kv_heads * n_query_tiles(self))
            self.run(quantise_attended, self.n_rows)
            self.multiply(&layer.attention_output)
            self.norm_and_multiply(layer.mlp_gains, &layer.gate_and_up)
            self.run(apply_gate, self.n_rows)
            self.multiply(&layer.down)
        self.norm_and_multiply(self.weights.final_gains, &self.weights.unembedding)
        self.position += n_steps

    cdef void run(self, Stage stage, size_t n_items) noexcept nogil:
        self.stage, self.n_items = stage, n_items
        self.team.run(run_part, <void*>self, min(self.team.size, n_items))

    cdef void multiply(self, const PanelMatrix* matrix) noexcept nogil:
        self.matrix, self.stride = matrix, matrix.n_outputs
        self.run(multiply_panel, matrix.n_outputs // PANEL)

    cdef void norm_and_multiply(self, const float* gains, const PanelMatrix* matrix) noexcept nogil:
        self.gains = gains
        self.run(add_and_norm, self.n_rows)
        self.multiply(matrix)


cdef void run_part(void* job, size_t part, size_t n_parts, size_t thread) noexcept nogil:
    cdef size_t n_items = (<ForwardPass>job).n_items, item
    for item in range(n_items * part // n_parts, n_items * (part + 1) // n_parts):
        (<ForwardPass>job).stage(<ForwardPass>job, item, thread)


cdef inline size_t window_step(size_t window) noexcept nogil:
    """How many tokens a full window drops."""
    return whole_panels(window // 8)


cdef void quantise_row(ForwardPass self, size_t row, const float* x, size_t n) noexcept nogil:
    self.row_scales[row] = self.kernels.quantise(x, n, self.integers + row * n)


cdef void move_windows(ForwardPass self, size_t layer, size_t thread) noexcept nogil:
    cdef size_t lane, head, count = window_step(self.capacity)
    for lane in range(self.n_lanes):
        for head in range(self.shape.n_kv_heads):
            drop_tokens(self.kernels, self.cache(lane, layer, head), count, self.angles)


cdef void embed(ForwardPass self, size_t row, size_t thread) noexcept nogil:
    """An embedding is the first thing to be added to an empty stream."""
    cdef size_t width = self.shape.width, token = self.tokens[row], i
    cdef const int8_t* embedding = self.weights.embeddings + token * width
    cdef float* x = self.floats + row * width
    memset(self.stream + row * width, 0, width * sizeof(float))
    for i in range(width):
        x[i] = embedding[i] * self.weights.embedding_scales[token]
    self.kernels.hadamard(x, width)


cdef void add_and_norm(ForwardPass self, size_t row, size_t thread) noexcept nogil:
    cdef size_t width = self.shape.width
    cdef float* x = self.floats + row * width
    self.kernels.add_and_norm(x, self.stream + row * width, self.gains, width, self.weights.epsilon)
    self.kernels.hadamard(x, width)
    quantise_row(self, row, x, width)


cdef void multiply_panel(ForwardPass self, size_t panel, size_t thread) noexcept nogil:
    cdef size_t first = panel * PANEL, depth = self.matrix.depth
    cdef Product product = Product(
        self.matrix.weights + first * depth, self.matrix.scales + first, self.integers,
        self.row_scales, self.floats + first, depth, self.n_rows, depth, self.stride,
        self.matrix.weights + (first + PANEL) * depth,
    )
    self.kernels.multiply(&product)


cdef void store_keys_and_values(ForwardPass self, size_t row, size_t thread) noexcept nogil:
    cdef size_t width = self.shape.head_width, step = row % self.n_steps, head
    cdef size_t slot = self.position - self.n_dropped + step
    cdef const float* key = self.floats + row * self.stride + self.shape.n_heads * width
    cdef const float* value = key + self.shape.n_kv_heads * width
    cdef HeadCache cache
    for head in range(self.shape.n_kv_heads):
        cache = self.cache(row // self.n_steps, self.layer, head)
        store_token(self.kernels, cache, slot, key, value, self.angles + step * width)
        if slot == 0:
            keep_first_token(cache, key, value)
        key, value = key + width, value + width


cdef inline size_t tile_steps(ForwardPass self) noexcept nogil:
    """How many steps fill a tile with the queries that share their keys."""
    return max(<size_t>1, TILE_ROWS * self.shape.n_kv_heads // self.shape.n_heads)


cdef inline size_t n_query_tiles(ForwardPass self) noexcept nogil:
    return (self.n_steps + tile_steps(self) - 1) // tile_steps(self)


cdef void attend_heads(ForwardPass self, size_t item, size_t thread) noexcept nogil:
    """The items go by lane, key-value head and tile of queries."""
    cdef size_t width = self.shape.head_width, n_heads = self.shape.n_heads, query, step, i
    cdef size_t n_kv_heads = self.shape.n_kv_heads, group = n_heads // n_kv_heads
    cdef size_t lane = item // n_query_tiles(self) // n_kv_heads
    cdef size_t head = item // n_query_tiles(self) % n_kv_heads
    cdef size_t first_step = item % n_query_tiles(self) * tile_steps(self)
    cdef size_t row, column
    cdef AttentionRows rows = self.attention[thread]
    cdef float* answer
    cdef const float* halves
    rows.count = group * min(tile_steps(self), self.n_steps - first_step)
    for query in range(rows.count):
        step = first_step + query // group
        row, column = lane * self.n_steps + step, (head * group + query % group) * width
        rows.lengths[query] = self.position - self.n_dropped + step + 1
        rows.query_scales[query] = quantise_at_position(
            self.kernels, self.floats + row * self.stride + column, width,
            self.angles + step * width, rows.queries + query * width,
        )
    attend(self.kernels, self.cache(lane, self.layer, head), &rows, self.ones)
    for query in range(rows.count):
        row = lane * self.n_steps + first_step + query // group
        answer = self.attended + (row * n_heads + head * group + query % group) * width
        halves = rows.results + 2 * query * width
        for i in range(width):
            answer[i] = halves[i] + halves[width + i]


cdef void quantise_attended(ForwardPass self, size_t row, size_t thread) noexcept nogil:
    """The values came out of their matrix under the Hadamard transform already."""
    cdef size_t width = self.shape.n_heads * self.shape.head_width
    quantise_row(self, row, self.attended + row * width, width)


cdef void apply_gate(ForwardPass self, size_t row, size_t thread) noexcept nogil:
    cdef size_t width = self.shape.mlp_width
    cdef float* x = self.floats + row * self.stride
    self.kernels.gate(x, x + width, width)
    self.kernels.hadamard(x, width)
    quantise_row(self, row, x, width)
