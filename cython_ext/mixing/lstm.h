/* One step of an LSTM in integers. It is written once, and compiled for each instruction set.
 *
 * Qn is a fixed-point number with n bits of fraction. No weights can make a step undefined. */
#ifndef LSAZIP_LSTM_H
#define LSAZIP_LSTM_H

#include "layer.h"

enum {
    MOST_WIDTH = 256, /* of the inputs, the cells and the features */
    INPUT_ZERO = 64,  /* an input or an output of 0 */
    INPUT_ONE = 63,   /* and how far 1 is from there */
    SCALE_BITS = 10,
    DIRECT_BITS = 7,  /* a row's direct term is Q4, and the features are Q11 */
    GATE_ONE = 1 << 13,
    LARGEST_CELL = 31 << 12,
};

typedef struct {
    const int8_t *weights;
    const int32_t *biases, *scales; /* an output is (sum + bias) * scale >> SCALE_BITS */
} Layer;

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

ALWAYS_INLINE int32_t clamp(int32_t value, int32_t most) {
    value = value < most ? value : most;
    return value > -most ? value : -most;
}

ALWAYS_INLINE int16_t high_half(int16_t a, int16_t b) { return (int16_t)(a * b >> 16); }

/* Q13 to Q13, within 0.004. 1 - tanh |x| is taken as (1 - |x| / 4)^2 times a quartic. */
ALWAYS_INLINE int16_t tanh_of(int16_t x) {
    int16_t size = x < 0 ? -x : x, centred = (int16_t)(2 * size - 32768), left = 32767 - size;
    int16_t quartic = high_half(-17238, centred) - 10055;
    quartic = high_half(quartic, centred) + 4736;
    quartic = high_half(quartic, centred) - 784;
    quartic = high_half(quartic, centred) + 293;
    int16_t rest = high_half(2 * high_half(left, left), 8 * quartic);
    int16_t result = GATE_ONE - (rest > 0 ? rest : 0);
    return x < 0 ? -result : result;
}

ALWAYS_INLINE void apply(
    Multiply multiply, const Layer *layer, const uint8_t *inputs, size_t n_inputs, int16_t *outputs,
    size_t n_outputs
) {
    int32_t sums[4 * MOST_WIDTH];
    for (size_t j = 0; j < n_outputs; j += BLOCK_OUTPUTS)
        multiply(layer->weights + j * n_inputs, inputs, n_inputs, sums + j);
    for (size_t j = 0; j < n_outputs; j++) {
        uint32_t scaled = ((uint32_t)sums[j] + layer->biases[j]) * layer->scales[j];
        outputs[j] = (int16_t)clamp((int32_t)scaled >> SCALE_BITS, 32767);
    }
}

/* A row holds the inputs, and then a term to add to each feature. */
ALWAYS_INLINE void step_of_width(
    Multiply multiply, const Lstm *lstm, LstmState *state, const int8_t *row, size_t n_inputs, size_t n,
    size_t n_features
) {
    int16_t gates[4 * MOST_WIDTH], cells[MOST_WIDTH], projected[MOST_WIDTH];
    uint8_t *outputs = state->activations;
    for (size_t i = 0; i < n_inputs; i++) outputs[n + i] = (row[i] + INPUT_ZERO) & 127;
    apply(multiply, &lstm->gates, state->activations, n + n_inputs, gates, 4 * n);
    for (size_t i = 0; i < 4 * n; i++) gates[i] = tanh_of(gates[i]);
    /* A sigmoid is (1 + tanh) / 2 of half the sum, so GATE_ONE + tanh is one in Q14. */
    for (size_t i = 0; i < n; i++) {
        int16_t candidate = high_half(GATE_ONE + gates[i], 2 * gates[2 * n + i]);
        int32_t kept = (state->cells[i] * (GATE_ONE + gates[n + i]) + GATE_ONE) >> 14;
        state->cells[i] = clamp(kept + candidate, LARGEST_CELL);
        cells[i] = (int16_t)clamp(2 * state->cells[i], 32767);
    }
    for (size_t i = 0; i < n; i++) {
        int16_t output = high_half(GATE_ONE + gates[3 * n + i], 2 * tanh_of(cells[i]));
        outputs[i] = (uint8_t)((high_half(output, INPUT_ONE << 5) + 2 * INPUT_ZERO + 1) >> 1);
    }
    apply(multiply, &lstm->projection, outputs, n, projected, n_features);
    for (size_t j = 0; j < n_features; j++)
        projected[j] = (int16_t)(projected[j] + row[n_inputs + j] * (1 << DIRECT_BITS));
    memcpy(state->features, projected, n_features * sizeof *projected);
}

/* The usual widths get their own unrolled code. */
ALWAYS_INLINE void step_with(Multiply multiply, const Lstm *lstm, LstmState *state, const int8_t *row) {
    if (lstm->n_inputs == 32 && lstm->n_cells == 64 && lstm->n_features == 32)
        step_of_width(multiply, lstm, state, row, 32, 64, 32);
    else step_of_width(multiply, lstm, state, row, lstm->n_inputs, lstm->n_cells, lstm->n_features);
}

#endif
