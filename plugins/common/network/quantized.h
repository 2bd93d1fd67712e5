/* Matrix products in 8-bit integers, for prediction. They run at up to four times the speed of
 * floats, and being exact they give a row the same bits whatever rows come with it. oneDNN's own
 * call for them packs the weights anew each time, which costs more than a recurrent step. */
#pragma once

#include "matrix.h"

/* Columns are computed in panels of this many. */
#define QUANTIZED_PANEL 64
#define QUANTIZED_MAX_DEPTH 4096

static inline size_t quantized_width(size_t columns)
{
    return (columns + QUANTIZED_PANEL - 1) / QUANTIZED_PANEL * QUANTIZED_PANEL;
}

/* A processor that runs one kernel runs those before it. */
typedef enum { KERNEL_PORTABLE, KERNEL_AVX2, KERNEL_AVX512_VNNI } Kernel;
Kernel quantized_best_kernel(void);

typedef struct QuantizedMatrix QuantizedMatrix;

/* Rounds each column of `weights` to 255 levels. `bias` is a row to add to products, or NULL. */
QuantizedMatrix *quantized_new(Matrix weights, const float *bias, Kernel kernel);
void quantized_free(QuantizedMatrix *matrix);

/* out = left * right + bias, or out += left * right if there is no bias. Each row of `left` is
 * rounded to 255 levels first. The rows of `out` must have room for quantized_width() columns.
 * `backwards` changes only the order of the work: when it alternates between calls, each starts
 * with the weights that the last left in the cache. */
void quantized_multiply(Matrix out, Matrix left, const QuantizedMatrix *right, gboolean backwards);
