"""Codes white space, by asking whether a gap is each of the likely ones in turn."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from ...mixing.bit_coder cimport DECODING
from ...mixing.flag_model cimport FlagModel, is_skewed
from ...mixing.hashing cimport combine
from ..words.parsed_text cimport Spelling, string_at
from .shapes cimport WORD, GapShape, gap_shape_of
from .speller cimport GAP_START, NeuralSpeller
from .text cimport FIRST_OWN_GAP, NO_GAP, SPACE, EnglishText
from .vocabulary cimport PARAGRAPH
from .window cimport TokenWindow, common_at, kind_at, shape_at, token_at

cdef enum:
    LOOKAHEAD = 4  # tokens that may have to fit on the line together
    WIDEST = 255   # columns beyond this are not told apart
    MARGIN_MEMORY = 12
    IS_NEW = 2     # the group of the last flag; those of a space and of no gap are their ranks
    OTHER_KIND = 2


cdef inline uint32_t first_feature(uint32_t left_kind, uint32_t kind, uint32_t zone) noexcept nogil:
    return left_kind << 16 | kind << 8 | zone


cdef inline bint are_joined(GapModel self, uint32_t left_kind, uint32_t kind) noexcept nogil:
    """Whether such tokens mostly have no space between them."""
    return self.flags.order0_of(first_feature(left_kind, kind, 0), 0)[0] <= 0


cdef inline uint32_t reach_of(GapModel self, const TokenWindow* window) noexcept nogil:
    """The column at which the token would end, with those that follow it without a space."""
    cdef uint32_t reach = self.column + 1 + shape_at(window, 0).width, kind = kind_at(window, 0)
    cdef uint32_t following
    cdef int ahead
    for ahead in range(1, LOOKAHEAD):
        following = kind_at(window, ahead)
        if following == PARAGRAPH or not are_joined(self, kind, following):
            break
        reach, kind = reach + shape_at(window, ahead).width, following
    return min(reach, <uint32_t>WIDEST)


cdef inline uint32_t zone_of(GapModel self, int reach) noexcept nogil:
    """How near the line is to wrapping, from 0 to 3. Until one has, whether it might."""
    if self.n_wraps == 0:
        return 0 if reach < 56 or reach > 100 else 4 if self.widest > 100 else 5
    cdef int room = (self.margin >> 4) - reach
    return (room < 20) + (room < 10) + (room < 4)


cdef inline uint32_t bounded(int value, int most) noexcept nogil:
    return min(max(value, -most), most) + most


cdef void set_features(
    GapModel self, const TokenWindow* window, uint32_t feature, uint32_t reach, uint32_t zone
) noexcept nogil:
    cdef uint32_t* features = self.flags.features
    cdef uint32_t* contexts = self.flags.contexts
    cdef uint32_t left = token_at(window, -1), right = token_at(window, 0)
    cdef uint32_t left_kind = kind_at(window, -1), kind = kind_at(window, 0)
    cdef uint32_t joined = are_joined(self, left_kind, kind)
    cdef uint32_t situation = min(self.n_wraps, 3U) + 4 * joined + 8 * (left == PARAGRAPH)
    cdef uint32_t before = kind_at(window, -2) << 8 | min(self.last.id, 2U)
    features[0] = feature
    features[1] = situation << 8 | bounded(reach - self.widest, 12)
    features[2] = situation << 8 | (
        bounded(reach - (self.margin >> 4), 24) if self.n_wraps else reach
    )
    features[3] = before << 16 | left_kind << 8 | (kind if left_kind != WORD else 0)
    features[4] = common_at(window, -1) << 8 | kind if joined or zone == 0 else 0
    features[5] = first_feature(left_kind, kind, kind_at(window, 1)) << 1 | (self.last.id == NO_GAP)
    contexts[0] = combine(feature, self.last_break.id)
    contexts[1] = combine(combine(left, right), zone)
    contexts[2] = reach << 8 | situation >> 2
    contexts[3] = combine(combine(right, token_at(window, 1)), token_at(window, 2) + (left == 0))
    contexts[4] = combine(combine(left, token_at(window, -2)), self.last.id << 4 | zone)
    contexts[5] = combine(combine(self.line_head, self.last_break.id),
                          first_feature(self.break_before, left_kind, zone))
    contexts[6] = combine(combine(feature, before), kind_at(window, 1))


cdef inline uint32_t group_of(GapModel self, uint32_t rank, bint paragraph) noexcept nogil:
    cdef GapShape* gap = self.recent + rank
    cdef uint32_t indent = self.last_break.width
    return 4 * (1 + min(gap.breaks, 2) + 3 * ((gap.width >= indent) + (gap.width > indent))) + (
        2 * (gap.id == self.breaks_by_kind[paragraph]) + (rank > 4)
    )


cdef int code_rare(GapModel self, uint32_t gap) except -1 nogil:
    """A gap that is not among the recent ones. It takes the place of the oldest."""
    cdef bint decoding = self.flags.coder.direction == DECODING
    cdef Spelling string = Spelling(NULL, 0) if decoding else string_at(self.text.spaces, gap)
    if self.n_gaps == self.n_recent or self.flags.code_mixed(
        OTHER_KIND, IS_NEW, 0, gap == self.n_gaps
    ):
        self.speller.code(&string, GAP_START)
        if decoding:
            self.text.spaces.append(string.start, string.size)
        gap, self.n_gaps = self.n_gaps, self.n_gaps + 1
    else:
        gap = self.flags.coder.code_below(gap, self.n_gaps - 1)
    self.n_recent += self.n_recent < N_RECENT
    self.recent[self.n_recent - 1] = gap_shape_of(gap, string_at(self.text.spaces, gap))
    return self.n_recent - 1


cdef void end_line(GapModel self, const TokenWindow* window, int reach) noexcept nogil:
    cdef bint paragraph = token_at(window, -1) == PARAGRAPH
    cdef int width = min(self.column, <uint32_t>WIDEST)
    if not paragraph:
        self.n_wraps += 1
        self.margin += (16 * reach - self.margin) // <int>min(self.n_wraps, <uint32_t>MARGIN_MEMORY)
        self.widest -= self.n_wraps % 32 == 0 or self.widest > reach + 4
    if not paragraph or self.n_wraps == 0:
        self.widest = max(self.widest * (self.n_wraps != 1), width)
    self.break_before, self.last_break = self.last_break.id, self.last
    self.breaks_by_kind[paragraph], self.line_head = self.last.id, token_at(window, 0)
    self.column = 0


@cython.final
cdef class GapModel:
    def __cinit__(
        self, FlagModel flags not None, NeuralSpeller speller not None, EnglishText text not None
    ):
        self.flags, self.speller, self.text = flags, speller, text
        self.recent[0], self.recent[1] = GapShape(SPACE, 0, 1), GapShape(NO_GAP, 0, 0)
        self.n_gaps = self.n_recent = FIRST_OWN_GAP

    cdef int code(self, const TokenWindow* window, uint32_t gap) except -1 nogil:
        cdef uint32_t reach = reach_of(self, window), zone = zone_of(self, reach), rank = 0, group
        cdef uint32_t left_kind = kind_at(window, -1), candidate
        cdef uint32_t feature = first_feature(left_kind, kind_at(window, 0), zone)
        cdef bint has_features = False, found
        cdef int32_t* order0
        while rank < self.n_recent:
            candidate = self.recent[rank].id
            group = rank if rank < FIRST_OWN_GAP else group_of(self, rank, left_kind == PARAGRAPH)
            order0 = self.flags.order0_of(feature, min(rank, <uint32_t>OTHER_KIND))
            if rank < FIRST_OWN_GAP and is_skewed(order0[0]):
                found = self.flags.code_order0(order0[0], gap == candidate)
            else:
                if not has_features:
                    set_features(self, window, feature, reach, zone)
                    has_features = True
                found = self.flags.code_mixed(
                    min(rank, <uint32_t>OTHER_KIND), group, candidate, gap == candidate
                )
            self.flags.update(order0, found)
            if found:
                break
            rank += 1
        else:
            rank = code_rare(self, gap)

        self.last = self.recent[rank]
        while rank > FIRST_OWN_GAP:
            self.recent[rank], self.recent[rank - 1] = self.recent[rank - 1], self.last
            rank -= 1
        if self.last.breaks:
            end_line(self, window, reach)
        self.column += self.last.width + shape_at(window, 0).width
        return self.last.id
