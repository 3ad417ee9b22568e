"""Codes the case of words, and how marks are typed."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from ...mixing.hashing cimport combine
from ...mixing.questions cimport Questions, is_firm
from .shapes cimport NUMBER, WORD, GapShape, Shape, width_of
from .vocabulary cimport N_FORMS, N_MARKS, PARAGRAPH, mark_spelling
from .window cimport Window, common_at, kind_at, shape_at, token_at

cdef enum:
    LONGEST_HEADING = 14  # in tokens
    FIRST_TOPIC = 3       # those before it are for gaps
    FIRST_SORT = 64


cdef void describe(
    FormModel self, const Window* window, uint32_t trait, uint32_t setting, uint32_t recent
) noexcept nogil:
    cdef uint32_t* traits = self.questions.traits
    cdef uint32_t* contexts = self.questions.contexts
    cdef uint32_t left = token_at(window, -1), word = token_at(window, 0)
    cdef uint32_t after_word = kind_at(window, -1) == WORD, last = recent & 3
    cdef Shape* shape = shape_at(window, 0)
    cdef Shape* following = shape_at(window, 1)
    traits[0] = trait
    traits[1] = (shape.tendency << 8 | shape.forms & 63) << 1 | after_word
    traits[2] = (recent & 63) << 4 | self.in_heading << 3 | after_word << 2 | shape.tendency >> 6
    traits[3] = (following.tendency >> 5 << 2 | following.forms & 3) << 12 | (
        following.kind << 4 | last << 2 | shape.tendency >> 6
    )
    traits[4] = common_at(window, -1 if after_word else -2) << 10 | kind_at(window, -1) << 2 | last
    traits[5] = common_at(window, 0) << 2 | after_word << 1 | (last != 0)
    contexts[0] = combine(setting, shape.forms << 4 | recent & 15)
    contexts[1] = combine(combine(word, left), last)
    contexts[2] = 2 * word + after_word
    contexts[3] = combine(word, token_at(window, 1))
    contexts[4] = combine(combine(left, token_at(window, -2)), setting)
    contexts[5] = combine(recent & 0xFFF, following.kind << 2 | following.forms & 3)
    contexts[6] = trait


@cython.final
cdef class FormModel:
    def __cinit__(self, Questions questions not None):
        self.questions = questions

    cdef void start_paragraph(self, const Window* window) noexcept nogil:
        cdef int length = 0
        while length < LONGEST_HEADING and token_at(window, length) != PARAGRAPH:
            length += 1
        self.in_heading = length < LONGEST_HEADING and WORD <= kind_at(window, length - 1) <= NUMBER

    cdef uint32_t code(self, const Window* window, GapShape gap, uint32_t form) noexcept nogil:
        cdef uint32_t token = token_at(window, 0), left_kind = kind_at(window, -1), candidate
        cdef Shape* shape = window.shapes + token
        cdef uint32_t* recent = self.recent + (token < N_MARKS)
        cdef uint32_t setting = 0 if token < N_MARKS else (
            (0 if left_kind == WORD else kind_at(window, -2) << 8) | left_kind
        ) << 3 | self.in_heading << 2 | (gap.breaks != 0) << 1 | (gap.width + gap.breaks != 0)
        cdef uint32_t trait = setting << 9 | (
            shape.tendency >> 5 << 6 | (shape.forms & 15) << 2 | recent[0] & 3
        )
        cdef bint described = False, found
        cdef int32_t* habit
        for candidate in range(N_FORMS - 1):
            habit = self.questions.habit(trait, FIRST_SORT + candidate)
            if is_firm(habit[0]):
                found = self.questions.follow(habit[0], form == candidate)
            else:
                if not described:
                    describe(self, window, trait, setting, recent[0])
                    described = True
                found = self.questions.weigh(
                    FIRST_TOPIC + candidate, FIRST_SORT + candidate, 0, form == candidate
                )
            self.questions.update(habit, found)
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
