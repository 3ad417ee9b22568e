"""Codes the case of words, and how marks are typed."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from ...mixing.flag_model cimport FlagModel, is_skewed
from ...mixing.hashing cimport combine
from .shapes cimport NUMBER, WORD, GapShape, TokenShape, width_of
from .vocabulary cimport N_FORMS, N_MARKS, PARAGRAPH, mark_spelling
from .window cimport TokenWindow, common_at, kind_at, shape_at, token_at

cdef enum:
    LONGEST_HEADING = 14  # in tokens
    FIRST_KIND = 3       # those before it are for gaps
    FIRST_GROUP = 64


cdef void set_features(
    FormModel self, const TokenWindow* window, uint32_t feature, uint32_t situation, uint32_t recent
) noexcept nogil:
    cdef uint32_t* features = self.flags.features
    cdef uint32_t* contexts = self.flags.contexts
    cdef uint32_t left = token_at(window, -1), word = token_at(window, 0)
    cdef uint32_t after_word = kind_at(window, -1) == WORD, last = recent & 3
    cdef TokenShape* shape = shape_at(window, 0)
    cdef TokenShape* following = shape_at(window, 1)
    features[0] = feature
    features[1] = (shape.capital_prior << 8 | shape.forms & 63) << 1 | after_word
    features[2] = (recent & 63) << 4 | self.in_heading << 3 | after_word << 2 | (
        shape.capital_prior >> 6
    )
    features[3] = (following.capital_prior >> 5 << 2 | following.forms & 3) << 12 | (
        following.kind << 4 | last << 2 | shape.capital_prior >> 6
    )
    cdef uint32_t before = common_at(window, -1 if after_word else -2)
    features[4] = before << 10 | kind_at(window, -1) << 2 | last
    features[5] = common_at(window, 0) << 2 | after_word << 1 | (last != 0)
    contexts[0] = combine(situation, shape.forms << 4 | recent & 15)
    contexts[1] = combine(combine(word, left), last)
    contexts[2] = 2 * word + after_word
    contexts[3] = combine(word, token_at(window, 1))
    contexts[4] = combine(combine(left, token_at(window, -2)), situation)
    contexts[5] = combine(recent & 0xFFF, following.kind << 2 | following.forms & 3)
    contexts[6] = feature


@cython.final
cdef class FormModel:
    def __cinit__(self, FlagModel flags not None):
        self.flags = flags

    cdef void start_paragraph(self, const TokenWindow* window) noexcept nogil:
        cdef int length = 0
        while length < LONGEST_HEADING and token_at(window, length) != PARAGRAPH:
            length += 1
        self.in_heading = length < LONGEST_HEADING and WORD <= kind_at(window, length - 1) <= NUMBER

    cdef uint32_t code(self, const TokenWindow* window, GapShape gap, uint32_t form) noexcept nogil:
        cdef uint32_t token = token_at(window, 0), left_kind = kind_at(window, -1), candidate
        cdef TokenShape* shape = window.shapes + token
        cdef uint32_t* recent = self.recent + (token < N_MARKS)
        cdef uint32_t situation = 0 if token < N_MARKS else (
            (0 if left_kind == WORD else kind_at(window, -2) << 8) | left_kind
        ) << 3 | self.in_heading << 2 | (gap.breaks != 0) << 1 | (gap.width + gap.breaks != 0)
        cdef uint32_t feature = situation << 9 | (
            shape.capital_prior >> 5 << 6 | (shape.forms & 15) << 2 | recent[0] & 3
        )
        cdef bint has_features = False, found
        cdef int32_t* order0
        for candidate in range(N_FORMS - 1):
            order0 = self.flags.order0_of(feature, FIRST_GROUP + candidate)
            if is_skewed(order0[0]):
                found = self.flags.code_order0(order0[0], form == candidate)
            else:
                if not has_features:
                    set_features(self, window, feature, situation, recent[0])
                    has_features = True
                found = self.flags.code_mixed(
                    FIRST_KIND + candidate, FIRST_GROUP + candidate, 0, form == candidate
                )
            self.flags.update(order0, found)
            if found:
                break
        else:
            candidate = N_FORMS - 1

        if token < N_MARKS:
            shape.width = width_of(mark_spelling(token, candidate))
        # A capital after a stop says little about the word.
        if candidate == 0 or left_kind == WORD or token < N_MARKS:
            shape.forms = shape.forms << 2 | (candidate + 1)
        recent[0] = recent[0] << 2 | candidate
        return candidate
