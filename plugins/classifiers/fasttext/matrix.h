/* A matrix as a fastText file holds it: plain, or product-quantized. */
#pragma once

#include <lidkit/plugin.h>

#define INLINE static inline __attribute__((always_inline))

/* A file aligns nothing. */
typedef float LooseFloat __attribute__((aligned(1), may_alias));

enum { CENTROIDS = 256, CACHE_LINE = 64 };

/* Cuts a row into parts, of which the last may be narrower, and has CENTROIDS choices for each. */
typedef struct {
    size_t part_count, part_columns;
    const LooseFloat *centroids;
} Codebook;

typedef struct {
    size_t rows, columns;
    const LooseFloat *values; /* or NULL, and then: */
    const uint8_t *codes;     /* for each row, a centroid per part */
    Codebook codebook;
    const uint8_t *norm_codes; /* NULL, or what scales each row */
    Codebook norms;
} Matrix;

/* Starts to fetch the listed rows into the processor's cache. */
static inline void matrix_prefetch_rows(const Matrix *matrix, const uint32_t *rows, size_t count)
{
    const char *start = matrix->values ? (const char *)matrix->values : (const char *)matrix->codes;
    size_t size = matrix->values ? matrix->columns * sizeof(float) : matrix->codebook.part_count;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(start + rows[i] * size);
}

/* Adds the listed rows to `sum`. */
void matrix_add_rows(const Matrix *matrix, const uint32_t *rows, size_t count, float *sum);

/* All the values, for g_aligned_free(). */
float *matrix_expand(const Matrix *matrix);
