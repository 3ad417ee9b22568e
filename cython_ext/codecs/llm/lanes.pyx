"""The one routine that encodes, decodes and measures the tokens of a text.

The text is cut into lanes of equal length, which take turns, so a decoder can read the weights
once for a token of each. An encoder knows the text, and reads many steps at once.
"""

cimport cython
from libc.stdint cimport uint32_t

from ...mixing.bit_coder cimport DECODING, BitCoder, code_bit, fail, tick
from ...mixing.short_stream cimport end_writing
from ...runtime.buffer cimport Buffer
from ...runtime.portable_math cimport log2
from ...runtime.range_coder cimport TOTAL
from ...transformer.forward cimport MOST_ROWS, ForwardPass
from ...transformer.team cimport ThreadTeam
from ...transformer.weights cimport TransformerWeights
from .forecast cimport TokenForecast, find_likeliest
from .mixer cimport ForecastMixer
from .scorer cimport CandidateScorer
from .token_bytes cimport TokenBytes

cdef double LEAST_WEIGHT = 1e-13  # in place of the 0 that softmax gives the least likely tokens


@cython.final
cdef class LaneCoder:
    """Codes `tokens`, or fills them, by calls of `advance`. They may spell `most_bytes`.

    Without a `scorer` it measures the transformer's own forecasts.
    """

    cdef BitCoder coder
    cdef ForwardPass forward
    cdef ForecastMixer mixer
    cdef TokenBytes spellings
    cdef uint32_t[::1] tokens
    cdef size_t n_tokens
    cdef size_t n_lanes
    cdef uint32_t first_token
    cdef size_t length  # of the first lanes. The last ones may have a token less
    cdef size_t bytes_left
    cdef TokenForecast[MOST_ROWS] forecasts
    cdef readonly size_t n_done
    cdef Buffer costs

    def __cinit__(
        self, BitCoder coder not None, TransformerWeights weights not None,
        TokenBytes spellings not None, CandidateScorer scorer, uint32_t[::1] tokens not None,
        size_t n_lanes, size_t most_bytes, ThreadTeam team not None,
    ):
        self.coder, self.spellings, self.tokens, self.n_lanes = coder, spellings, tokens, n_lanes
        self.n_tokens, self.bytes_left = len(tokens), most_bytes
        if not 0 < n_lanes <= self.n_tokens or max(tokens) >= weights.shape.n_tokens:
            raise ValueError("there are too few tokens, or one is not in the vocabulary")
        self.length = (self.n_tokens + n_lanes - 1) // n_lanes
        most_steps = 1 if coder.direction == DECODING else MOST_ROWS
        self.forward = ForwardPass(weights, n_lanes, self.length, most_steps, team)
        if scorer is not None:
            self.mixer = ForecastMixer(weights, spellings, scorer, n_lanes)
        self.first_token, self.costs = weights.first_token, Buffer()
        self.costs.reset(self.n_tokens, sizeof(double))

    def advance(self, size_t most_tokens):
        """Code at least one step, and no more tokens than given beyond that."""
        cdef ForwardPass forward = self.forward
        cdef size_t first = forward.position, n_steps = max(most_tokens // self.n_lanes, <size_t>1)
        n_steps = min(n_steps, forward.room(), self.length - first)
        cdef size_t n_rows = n_steps * self.n_lanes
        if n_steps:
            with nogil:
                self.feed(first, n_steps)
                forward.read(n_steps)
                forward.team.run(make_forecasts, <void*>self, min(forward.team.size, n_rows))
                self.code(first, n_steps)

    def n_bytes_written(self):
        if self.coder.encoder is None:
            raise ValueError("only an encoder writes")
        return <char*>self.coder.encoder.state.next_word - self.coder.encoder.words.data

    def token_bits(self):
        """The bits of each token, as doubles."""
        return bytes(self.costs)

    cdef size_t lane_start(self, size_t lane) noexcept nogil:
        return self.n_tokens // self.n_lanes * lane + min(lane, self.n_tokens % self.n_lanes)

    cdef void feed(self, size_t first, size_t n_steps) noexcept nogil:
        cdef size_t lane, step, place
        for lane in range(self.n_lanes):
            for step in range(n_steps):
                place = self.lane_start(lane) + first + step
                self.forward.tokens[lane * n_steps + step] = (
                    self.tokens[place - 1] if first + step else self.first_token
                )

    cdef int code(self, size_t first, size_t n_steps) except -1 nogil:
        cdef size_t lane, step, place
        cdef TokenForecast* forecast
        cdef double weight
        cdef double* costs = <double*>self.costs.data
        for step in range(n_steps):
            for lane in range(self.n_lanes):
                place = self.lane_start(lane) + first + step
                if place == self.lane_start(lane + 1):
                    break
                forecast = self.forecasts + lane * n_steps + step
                if self.mixer is None:
                    weight = forecast.weights[self.tokens[place]] + LEAST_WEIGHT
                    costs[place] = log2(forecast.total / weight)
                else:
                    tick(self.coder)
                    self.coder.bits = 0
                    self.tokens[place] = self.mixer.code(self.coder, forecast, self.tokens[place])
                    costs[place] = self.coder.bits
                if self.spellings.size(self.tokens[place]) > self.bytes_left:
                    fail("its text is too long")
                self.bytes_left -= self.spellings.size(self.tokens[place])
                self.n_done += 1
        return 0


cdef void make_forecasts(void* job, size_t part, size_t n_parts, size_t thread) noexcept nogil:
    cdef size_t n_rows = (<LaneCoder>job).forward.n_rows, row
    for row in range(n_rows * part // n_parts, n_rows * (part + 1) // n_parts):
        make_forecast((<LaneCoder>job).forward, row, (<LaneCoder>job).forecasts + row)


cdef void make_forecast(ForwardPass forward, size_t row, TokenForecast* forecast) noexcept nogil:
    forecast.weights = forward.floats + row * forward.stride
    forecast.total = forward.kernels.softmax(forecast.weights, forward.stride)
    forecast.state = forward.integers + row * forward.shape.width
    forecast.state_scale = forward.row_scales[row].scale
    find_likeliest(forecast, forward.stride)


def code_flag(BitCoder coder not None, bint flag):
    """Code a flag that is seldom set."""
    tick(coder)
    return code_bit(coder, TOTAL - TOTAL // 16, flag)


def shortest_stream(BitCoder coder not None):
    """End what `coder` has written, in the fewest bytes."""
    cdef Buffer stream = Buffer()
    end_writing(coder, stream)
    return bytes(stream)
