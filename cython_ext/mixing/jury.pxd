# A second layer for a guided model: a small network that weighs all the evidence at a decision
# together, so that it can tell when one piece outweighs or repeats another.
#
# Each vote is a byte, which adds a learnt row to the jurors' sums. A juror whose sum is above
# zero corrects the logit in proportion, by an offset and a share of the guide's own opinion.
# Everything is an integer, and unsigned where it could overflow.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from .histories cimport N_HISTORIES

cdef enum:
    N_JURORS = 32
    N_VOTES = 18


cdef struct Row:
    uint32_t of[N_JURORS]  # Q18


cdef struct Jury:
    Row by_vote[N_VOTES][N_HISTORIES]
    Row offsets
    Row slopes


cdef struct Verdict:
    # What learning needs to know of a decision.
    Row* rows[N_VOTES]
    int32_t zeal[N_JURORS]    # Q10
    uint32_t pulls[N_JURORS]  # Q12: the correction for each unit of zeal


cdef inline uint32_t deliberate(
    Jury* jury, const size_t* votes, int32_t opinion, Verdict* verdict
) noexcept nogil:
    """The Q16 correction to a Q8 opinion."""
    cdef Row sums
    cdef uint32_t total = 0
    cdef int i, j
    memset(&sums, 0, sizeof(Row))
    for i in range(N_VOTES):
        verdict.rows[i] = &jury.by_vote[i][votes[i]]
        for j in range(N_JURORS):
            sums.of[j] += verdict.rows[i].of[j]
    for j in range(N_JURORS):
        verdict.zeal[j] = max(<int32_t>sums.of[j] >> 8, 0)
        verdict.pulls[j] = <int32_t>(
            jury.offsets.of[j] + <uint32_t>(<int32_t>jury.slopes.of[j] >> 8) * opinion
        ) >> 6
        total += verdict.pulls[j] * verdict.zeal[j]
    return <int32_t>total >> 6


cdef inline int32_t times(uint32_t a, uint32_t b, int shift) noexcept nogil:
    return <int32_t>(a * b + (1U << shift >> 1)) >> shift


cdef inline void reconsider(
    Jury* jury, const Verdict* verdict, int32_t opinion, int32_t error, int32_t vote_rate,
    int32_t pull_rate,
) noexcept nogil:
    """A step of gradient descent on a Q24 error, at Q16 rates."""
    cdef int32_t vote_step = times(error >> 8, vote_rate, 12)  # Q20
    cdef int32_t pull_step = times(error >> 8, pull_rate, 12)
    cdef int32_t turn = times(pull_step, opinion, 10)
    cdef Row change
    cdef int i, j
    for j in range(N_JURORS):
        change.of[j] = times(vote_step, verdict.pulls[j], 14) & -(verdict.zeal[j] > 0)
        jury.offsets.of[j] += times(pull_step, verdict.zeal[j], 12)
        jury.slopes.of[j] += times(turn, verdict.zeal[j], 12)
    for i in range(N_VOTES):
        for j in range(N_JURORS):
            verdict.rows[i].of[j] += change.of[j]
