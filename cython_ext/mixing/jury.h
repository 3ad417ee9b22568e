/* A second layer for a guided model: a small network that weighs all the evidence at a decision
 * together, so that it can tell when one piece outweighs or repeats another.
 *
 * Each vote is a byte, which adds a learnt row to the jurors' sums. A juror whose sum is above
 * zero corrects the logit in proportion, by an offset and a share of the guide's own opinion.
 * It is written once and compiled for each instruction set. What could overflow is unsigned. */
#ifndef LSAZIP_JURY_H
#define LSAZIP_JURY_H

#include "lstm.h"

enum {
    N_JURORS = 32,
    N_VOTES = 18,
    VOTE_RATE = 128, /* Q16 */
    PULL_RATE = 24,
};

typedef struct { uint32_t of[N_JURORS]; } Row; /* Q18 */

typedef struct { Row by_vote[N_VOTES][256], offsets, slopes; } Jury;

/* What learning needs to know of a decision. */
typedef struct {
    int32_t zeal[N_JURORS];  /* Q10 */
    int32_t pulls[N_JURORS]; /* Q12: the correction for each unit of zeal */
    Row *rows[N_VOTES];
    int32_t opinion; /* Q8; the caller sets it */
} Verdict;

/* The correction to the opinion, as Q16. */
ALWAYS_INLINE int32_t deliberate(Jury *jury, const size_t *votes, Verdict *verdict) {
    Row sums = {{0}}, offsets = jury->offsets, slopes = jury->slopes;
    uint32_t total = 0, opinion = (uint32_t)verdict->opinion;
    for (int i = 0; i < N_VOTES; i++) {
        const Row *row = verdict->rows[i] = &jury->by_vote[i][votes[i]];
        for (int j = 0; j < N_JURORS; j++) sums.of[j] += row->of[j];
    }
    for (int j = 0; j < N_JURORS; j++) {
        int32_t sum = (int32_t)sums.of[j] >> 8, zeal = sum > 0 ? sum : 0;
        int32_t pull = (int32_t)(offsets.of[j] + ((int32_t)slopes.of[j] >> 8) * opinion) >> 6;
        verdict->zeal[j] = zeal, verdict->pulls[j] = pull;
        total += (uint32_t)pull * zeal;
    }
    return (int32_t)total >> 6;
}

ALWAYS_INLINE int32_t times(uint32_t a, uint32_t b, int shift) {
    return (int32_t)(a * b + (1u << shift >> 1)) >> shift;
}

/* A step of gradient descent on a Q24 error. */
ALWAYS_INLINE void reconsider(Jury *jury, const Verdict *verdict, int32_t error) {
    int32_t vote_step = times(error >> 8, VOTE_RATE, 12), pull_step = times(error >> 8, PULL_RATE, 12);
    int32_t turn = times(pull_step, verdict->opinion, 10);
    Row change, zeal; /* a copy, which the compiler knows that no store can reach */
    memcpy(&zeal, verdict->zeal, sizeof zeal);
    for (int j = 0; j < N_JURORS; j++)
        change.of[j] = times(vote_step, verdict->pulls[j], 14) & -(zeal.of[j] != 0);
    for (int j = 0; j < N_JURORS; j++) {
        jury->offsets.of[j] += times(pull_step, zeal.of[j], 12);
        jury->slopes.of[j] += times(turn, zeal.of[j], 12);
    }
    for (int i = 0; i < N_VOTES; i++) {
        Row *row = verdict->rows[i];
        for (int j = 0; j < N_JURORS; j++) row->of[j] += change.of[j];
    }
}

#endif
