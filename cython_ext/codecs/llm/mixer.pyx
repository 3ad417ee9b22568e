"""Codes a token under the transformer's forecast, corrected by what the text itself has shown.

The candidates are the transformer's likeliest tokens, and those that followed the same context
before. A small network moves each one's probability, from its counts, matches and place in the
line. All other tokens share two more choices: those that have occurred, and those that have not.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from ...runtime.portable_math cimport exp
from ...transformer.weights cimport TransformerWeights
from .followers cimport N_ORDERS, Follower, FollowerList, FollowerTables
from .forecast cimport TokenForecast
from .lines cimport follow_line, line_features
from .scorer cimport N_FEATURES, CandidateScorer
from .seen_tokens cimport SeenTokens
from .token_bytes cimport TokenBytes
from .weighted_choice cimport code_weighted, sum_of

cdef enum:  # where each group of features starts
    OF_FORECAST = 0
    OF_OTHERS = 5
    OF_SEEN = 9
    OF_MATCH = 17
    OF_ORDERS = 20
    PER_ORDER = 4
    OF_LINES = OF_ORDERS + N_ORDERS * PER_ORDER

cdef float LEAST_PRIOR = 1e-7


@cython.final
cdef class ForecastMixer:
    def __cinit__(
        self, TransformerWeights weights not None, TokenBytes spellings not None,
        CandidateScorer scorer not None, size_t n_lanes,
    ):
        self.n_tokens, self.window = weights.shape.n_tokens, weights.shape.window
        self.n_lanes, self.spellings, self.scorer = n_lanes, spellings, scorer
        self.followers = FollowerTables(n_lanes)
        self.seen = SeenTokens(self.n_tokens, weights.shape.width)
        self.choice_memory, self.spare = Buffer(), Buffer()
        self.spare.reset(self.n_tokens, sizeof(float))
        self.choice_of = <uint8_t*>self.choice_memory.reset(self.n_tokens, 1)

    cdef long code(self, BitCoder coder, TokenForecast* forecast, uint32_t token) except -1 nogil:
        self.followers.look_up()
        self.seen.weigh(forecast)
        choose_candidates(self, forecast)
        describe_choices(self, forecast)
        mix(self)
        cdef size_t choice = self.choice_of[token], index = self.seen.numbers[token] - 1
        if choice == 0 and self.seen.numbers[token]:
            choice = OTHER_SEEN
        choice = code_weighted(coder, self.mixed, self.n_choices, choice)
        if choice >= FIRST_CANDIDATE:
            token = self.tokens[choice]
        elif choice == OTHER_SEEN:
            index = code_weighted(coder, self.seen.weights, self.seen.size, index)
            token = self.seen.tokens[index]
        else:
            token = code_unseen(self, coder, forecast, token)
        learn(self, forecast, choice, token)
        return token


cdef inline float rough_log2(float x) noexcept nogil:
    """Within 0.01, for x > 0."""
    cdef int32_t bits = 0
    memcpy(&bits, &x, sizeof(float))
    cdef float rest = (bits & 0x7FFFFF) * <float>(1.0 / 0x800000)
    return ((bits >> 23) - 127) + rest + <float>0.3466 * rest * (1 - rest)


cdef inline float squashed(float x) noexcept nogil:
    """Like x near 0, and never beyond 4."""
    return x / (1 + (x if x > 0 else -x) / 4)


cdef inline void add_candidate(
    ForecastMixer self, const TokenForecast* forecast, uint32_t token
) noexcept nogil:
    if self.choice_of[token] == 0:
        self.choice_of[token], self.tokens[self.n_choices] = self.n_choices, token
        self.priors[self.n_choices] = forecast.weights[token] / forecast.total + LEAST_PRIOR
        self.n_choices += 1
        if self.seen.numbers[token]:
            self.seen.weights[self.seen.numbers[token] - 1] = 0


cdef void choose_candidates(ForecastMixer self, const TokenForecast* forecast) noexcept nogil:
    cdef size_t order, i
    self.n_choices = FIRST_CANDIDATE
    for i in range(forecast.n_likeliest):
        add_candidate(self, forecast, forecast.likeliest[i])
    for order in range(N_ORDERS):
        for i in range(self.followers.current[order].size):
            add_candidate(self, forecast, self.followers.current[order].items[i].token)
    cdef double unseen = 1 - self.seen.mass
    for i in range(FIRST_CANDIDATE, self.n_choices):
        if not self.seen.numbers[self.tokens[i]]:
            unseen -= forecast.weights[self.tokens[i]] / forecast.total
    self.priors[OTHER_UNSEEN] = max(unseen, 0) + LEAST_PRIOR
    self.priors[OTHER_SEEN] = sum_of(self.seen.weights, self.seen.size) + LEAST_PRIOR


cdef void describe_choices(ForecastMixer self, const TokenForecast* forecast) noexcept nogil:
    cdef size_t place = self.followers.n_tokens, choice, order
    cdef float* features
    cdef uint32_t token
    memset(self.features, 0, self.n_choices * N_FEATURES * sizeof(float))
    for choice in range(self.n_choices):
        features = self.features[choice]
        features[OF_FORECAST] = 1
        features[OF_FORECAST + 1] = rough_log2(self.priors[choice]) / 8
        features[OF_FORECAST + 2] = self.priors[choice]
        features[OF_FORECAST + 3] = 1 / forecast.total
        features[OF_FORECAST + 4] = <float>64 / (64 + place // self.n_lanes)
        if choice < FIRST_CANDIDATE:
            features[OF_OTHERS + 2 * choice] = 1
            features[OF_OTHERS + 2 * choice + 1] = rough_log2(1 + place / <float>2048) / 4
            continue
        token = self.tokens[choice]
        if self.seen.numbers[token]:
            seen_features(self, token, self.priors[choice], features + OF_SEEN)
        line_features(
            self.lines + place % self.n_lanes, self.spellings.start(token),
            self.spellings.size(token), features + OF_LINES,
        )
    for order in range(N_ORDERS):
        follower_features(self, self.followers.current[order], OF_ORDERS + PER_ORDER * order)
    place = self.followers.match_place
    if place:
        choice = self.choice_of[self.followers.token_at(place)]
        features = self.features[choice] + OF_MATCH
        features[0] = rough_log2(1 + self.followers.match_length) / 4
        features[1] = features[0] * is_out_of_view(self, place)
        features[2] = features[0] * rough_log2(self.priors[choice]) / 8


cdef inline bint is_out_of_view(ForecastMixer self, size_t place) noexcept nogil:
    """Whether the transformer cannot see the token at this place of the history."""
    cdef size_t distance = self.followers.n_tokens - place
    return distance % self.n_lanes != 0 or distance // self.n_lanes > self.window * 15 // 16


cdef void seen_features(
    ForecastMixer self, uint32_t token, float prior, float* features
) noexcept nogil:
    cdef size_t index = self.seen.numbers[token] - 1, n_coded = self.seen.n_coded
    cdef float count = self.seen.counts[index]
    features[0] = 1
    features[1] = rough_log2(1 + count) / 8
    features[2] = rough_log2((count + 1) / (self.seen.expected[index] + 1)) / 2
    features[3] = rough_log2(1 + count / (n_coded * prior)) / 4
    features[4] = rough_log2(n_coded - self.seen.places[index]) / 12
    features[5] = is_out_of_view(self, self.seen.places[index])
    features[6] = squashed(2 * self.seen.affinity(token))
    features[7] = features[6] * rough_log2(prior) / 8


cdef void follower_features(
    ForecastMixer self, const FollowerList* followers, size_t first
) noexcept nogil:
    cdef float visits = followers.n_visits, frequency
    cdef const Follower* follower
    cdef float* features
    cdef size_t choice, i
    for choice in range(self.n_choices if followers.size else 0):
        self.features[choice][first] = visits / (visits + 2)
    for i in range(followers.size):
        follower = followers.items + i
        choice = self.choice_of[follower.token]
        features, frequency = self.features[choice] + first, follower.count / (visits + <float>0.5)
        features[1] = frequency
        features[2] = rough_log2(1 + frequency / self.priors[choice]) / 8
        features[3] = rough_log2((follower.count + <float>0.5) / (follower.expected + <float>0.5))


cdef void mix(ForecastMixer self) noexcept nogil:
    cdef size_t choice
    cdef float top = -1e30
    for choice in range(self.n_choices):
        self.mixed[choice] = self.scorer.score(self.features[choice], self.hidden[choice])
        top = max(top, self.mixed[choice])
    for choice in range(self.n_choices):
        self.mixed[choice] = self.priors[choice] * exp(max(self.mixed[choice] - top, -30))
    if self.seen.size == 0:
        self.mixed[OTHER_SEEN] = 0
    cdef float total = sum_of(self.mixed, self.n_choices)
    for choice in range(self.n_choices):
        self.mixed[choice] /= total


cdef uint32_t code_unseen(
    ForecastMixer self, BitCoder coder, TokenForecast* forecast, uint32_t token
) noexcept nogil:
    cdef size_t i
    cdef float* weights = <float*>self.spare.data
    memcpy(weights, forecast.weights, self.n_tokens * sizeof(float))
    for i in range(self.seen.size):
        weights[self.seen.tokens[i]] = 0
    for i in range(FIRST_CANDIDATE, self.n_choices):
        weights[self.tokens[i]] = 0
    return code_weighted(coder, weights, self.n_tokens, token)


cdef int record(ForecastMixer self, size_t choice, size_t taken) except -1 nogil:
    """A row of floats: the features, the prior, the choice's number and whether it was taken."""
    cdef float* row = <float*>self.scorer.examples.extend(N_FEATURES + 3, sizeof(float))
    memcpy(row, self.features[choice], N_FEATURES * sizeof(float))
    row[N_FEATURES], row[N_FEATURES + 1] = self.priors[choice], choice
    row[N_FEATURES + 2] = choice == taken
    return 0


cdef int learn(
    ForecastMixer self, const TokenForecast* forecast, size_t taken, uint32_t token
) except -1 nogil:
    cdef size_t lane = self.followers.n_tokens % self.n_lanes, choice
    cdef float error
    follow_line(self.lines + lane, self.spellings.start(token), self.spellings.size(token))
    self.followers.update(token, forecast.weights, 1 / forecast.total)
    self.seen.count(token)
    if taken < FIRST_CANDIDATE:
        self.seen.update_vector(token, -1)
    for choice in range(self.n_choices):
        error = self.mixed[choice] - (choice == taken)
        if self.scorer.examples is not None:
            record(self, choice, taken)
        self.scorer.backward(self.features[choice], self.hidden[choice], error)
        if choice >= FIRST_CANDIDATE:
            self.choice_of[self.tokens[choice]] = 0
            if self.seen.numbers[self.tokens[choice]] and not -0.005 < error < 0.005:
                self.seen.update_vector(self.tokens[choice], error)
    self.scorer.learn()
    return 0
