/* What the transformer's kernels take, and the table of them. */
#ifndef LSAZIP_OPERANDS_H
#define LSAZIP_OPERANDS_H

#include <stddef.h>
#include <stdint.h>

enum { PANEL = 64, QUAD = 4, QUAD_BYTES = PANEL * QUAD, WEIGHT_ZERO = 128, TILE_ROWS = 6 };

/* What a row's integers leave out. */
typedef struct {
    float scale;
    int32_t sum; /* of the integers */
} RowScale;

/* outputs[row][j] = (sum over i of inputs[row][i] * weight[j][i]) * scales[j] * the row's scale */
typedef struct {
    const uint8_t *weights;
    const float *scales;
    const int8_t *inputs;
    const RowScale *row_scales;
    float *outputs;
    size_t depth, n_rows, input_stride, output_stride;
    const uint8_t *upcoming; /* as many weights as these, to fetch from memory meanwhile */
} Product;

/* products.h and rows.h say what each does. */
typedef struct {
    void (*multiply)(const Product *);
    void (*add_and_norm)(float *, float *, const float *, size_t, float);
    void (*hadamard)(float *, size_t);
    RowScale (*quantise)(const float *, size_t, int8_t *);
    void (*gate)(float *, const float *, size_t);
    float (*softmax)(float *, size_t);
    void (*attention_weights)(float *, const float *, size_t, int8_t *, int8_t *, RowScale *);
} TransformerKernels;

#endif
