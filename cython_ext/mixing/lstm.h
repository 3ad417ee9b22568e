/* One step of an LSTM in integers. It is written once, and compiled for each instruction set.
 *
 * Qn is a fixed-point number with n bits of fraction. No weights can make a step undefined. */
#ifndef LSAZIP_LSTM_H
#define LSAZIP_LSTM_H

#include "activations.h"

enum {
    MOST_WIDTH = 256, /* of the inputs, the cells and the features */
    INPUT_ZERO = 64,  /* an input or an output of 0 */
    INPUT_ONE = 63,   /* and how far 1 is from there */
    DIRECT_BITS = 7,  /* a row's direct term is Q4, and the features are Q11 */
    LARGEST_CELL = 31 << 12,
};

typedef struct {
    Layer gates; /* input, forget, candidate and output, as Q13 for tanh */
    Layer projection;
    size_t n_inputs, n_cells, n_features; /* multiples of BLOCK_OUTPUTS */
} Lstm;

typedef struct {
    int16_t features[MOST_WIDTH];
    uint8_t activations[2 * MOST_WIDTH]; /* the last outputs, then the inputs */
    int32_t cells[MOST_WIDTH];           /* Q12 */
} LstmState;

/* One instruction set's routines. They are constants where a step is compiled, so they inline. */
typedef struct {
    Multiply multiply;
    Rescale rescale;
    Activate activate;
} LayerKernels;

ALWAYS_INLINE void apply(
    LayerKernels with, const Layer *layer, const uint8_t *inputs, size_t n_inputs, int16_t *outputs,
    size_t n_outputs
) {
    int32_t sums[4 * MOST_WIDTH];
    for (size_t j = 0; j < n_outputs; j += BLOCK_OUTPUTS)
        with.multiply(layer->weights + j * n_inputs, inputs, n_inputs, sums + j);
    with.rescale(layer, sums, outputs, n_outputs);
}

/* A row holds the inputs, and then a term to add to each feature. */
ALWAYS_INLINE void step_of_width(
    LayerKernels with, const Lstm *lstm, LstmState *state, const int8_t *row, size_t n_inputs, size_t n,
    size_t n_features
) {
    int16_t gates[4 * MOST_WIDTH], cells[MOST_WIDTH], projected[MOST_WIDTH];
    uint8_t *outputs = state->activations;
    for (size_t i = 0; i < n_inputs; i++) outputs[n + i] = (row[i] + INPUT_ZERO) & 127;
    apply(with, &lstm->gates, state->activations, n + n_inputs, gates, 4 * n);
    with.activate(gates, 4 * n);
    /* A sigmoid is (1 + tanh) / 2 of half the sum, so GATE_ONE + tanh is one in Q14. */
    for (size_t i = 0; i < n; i++) {
        int16_t candidate = high_half(GATE_ONE + gates[i], 2 * gates[2 * n + i]);
        int32_t kept = (state->cells[i] * (GATE_ONE + gates[n + i]) + GATE_ONE) >> 14;
        state->cells[i] = clamp(kept + candidate, LARGEST_CELL);
        cells[i] = (int16_t)clamp(2 * state->cells[i], 32767);
    }
    with.activate(cells, n);
    for (size_t i = 0; i < n; i++) {
        int16_t output = high_half(GATE_ONE + gates[3 * n + i], 2 * cells[i]);
        outputs[i] = (uint8_t)((high_half(output, INPUT_ONE << 5) + 2 * INPUT_ZERO + 1) >> 1);
    }
    apply(with, &lstm->projection, outputs, n, projected, n_features);
    for (size_t j = 0; j < n_features; j++)
        projected[j] = (int16_t)(projected[j] + row[n_inputs + j] * (1 << DIRECT_BITS));
    memcpy(state->features, projected, n_features * sizeof *projected);
}

/* The usual widths get their own unrolled code. */
ALWAYS_INLINE void step_with(LayerKernels with, const Lstm *lstm, LstmState *state, const int8_t *row) {
    if (lstm->n_inputs == 32 && lstm->n_cells == 64 && lstm->n_features == 32)
        step_of_width(with, lstm, state, row, 32, 64, 32);
    else step_of_width(with, lstm, state, row, lstm->n_inputs, lstm->n_cells, lstm->n_features);
}

#endif
