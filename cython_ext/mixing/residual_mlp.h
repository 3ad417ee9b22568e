/* A perceptron with one hidden layer, which corrects the prior's logit from all the inputs at a
 * decision together, so that it can tell when one of them outweighs or repeats another.
 *
 * Each feature is a byte, which selects a learnt vector to add to the hidden units. A unit is
 * rectified, and its output weight is an offset plus a share of the prior logit.
 * It is written once and compiled for each instruction set. What could overflow is unsigned. */
#ifndef LSAZIP_RESIDUAL_MLP_H
#define LSAZIP_RESIDUAL_MLP_H

#include "lstm.h"

enum {
    N_HIDDEN = 32,
    N_MLP_FEATURES = 18,
    INPUT_RATE = 128, /* Q16 */
    OUTPUT_RATE = 24,
};

typedef struct { uint32_t of[N_HIDDEN]; } HiddenVector; /* Q18 */

typedef struct { HiddenVector by_feature[N_MLP_FEATURES][256], offsets, slopes; } ResidualMlp;

/* What learning needs to know of a decision. */
typedef struct {
    int32_t hidden[N_HIDDEN];  /* Q10 */
    int32_t output_weights[N_HIDDEN]; /* Q12 */
    HiddenVector *rows[N_MLP_FEATURES];
    int32_t prior_logit; /* Q8; the caller sets it */
} MlpActivations;

/* The correction to the prior logit, as Q16. */
ALWAYS_INLINE int32_t mlp_forward(ResidualMlp *mlp, const size_t *features, MlpActivations *activations) {
    HiddenVector sums = {{0}}, offsets = mlp->offsets, slopes = mlp->slopes;
    uint32_t total = 0, prior_logit = (uint32_t)activations->prior_logit;
    for (int i = 0; i < N_MLP_FEATURES; i++) {
        const HiddenVector *row = activations->rows[i] = &mlp->by_feature[i][features[i]];
        for (int j = 0; j < N_HIDDEN; j++) sums.of[j] += row->of[j];
    }
    for (int j = 0; j < N_HIDDEN; j++) {
        int32_t sum = (int32_t)sums.of[j] >> 8, hidden = sum > 0 ? sum : 0;
        int32_t weight = (int32_t)(offsets.of[j] + ((int32_t)slopes.of[j] >> 8) * prior_logit) >> 6;
        activations->hidden[j] = hidden, activations->output_weights[j] = weight;
        total += (uint32_t)weight * hidden;
    }
    return (int32_t)total >> 6;
}

ALWAYS_INLINE int32_t times(uint32_t a, uint32_t b, int shift) {
    return (int32_t)(a * b + (1u << shift >> 1)) >> shift;
}

/* A step of gradient descent on a Q24 error. */
ALWAYS_INLINE void mlp_update(ResidualMlp *mlp, const MlpActivations *activations, int32_t error) {
    int32_t input_step = times(error >> 8, INPUT_RATE, 12);
    int32_t output_step = times(error >> 8, OUTPUT_RATE, 12);
    int32_t slope_step = times(output_step, activations->prior_logit, 10);
    HiddenVector change, hidden; /* a copy, which the compiler knows that no store can reach */
    memcpy(&hidden, activations->hidden, sizeof hidden);
    for (int j = 0; j < N_HIDDEN; j++)
        change.of[j] = times(input_step, activations->output_weights[j], 14) & -(hidden.of[j] != 0);
    for (int j = 0; j < N_HIDDEN; j++) {
        mlp->offsets.of[j] += times(output_step, hidden.of[j], 12);
        mlp->slopes.of[j] += times(slope_step, hidden.of[j], 12);
    }
    for (int i = 0; i < N_MLP_FEATURES; i++) {
        HiddenVector *row = activations->rows[i];
        for (int j = 0; j < N_HIDDEN; j++) row->of[j] += change.of[j];
    }
}

#endif
