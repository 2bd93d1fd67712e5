/* Views of float matrices, their products, and the memory that they live in. */
#pragma once

#include <lidkit/plugin.h>

typedef struct {
    float *values;
    size_t rows, columns;
    size_t stride; /* from one row to the next */
} Matrix;

static inline Matrix matrix_view(const float *values, size_t rows, size_t columns)
{
    return (Matrix){.values = (float *)values, .rows = rows, .columns = columns, .stride = columns};
}

static inline float *matrix_row(Matrix matrix, size_t row)
{
    return matrix.values + row * matrix.stride;
}

static inline Matrix matrix_rows(Matrix matrix, size_t first, size_t count)
{
    matrix.values += first * matrix.stride;
    matrix.rows = count;
    return matrix;
}

static inline Matrix matrix_columns(Matrix matrix, size_t first, size_t count)
{
    matrix.values += first;
    matrix.columns = count;
    return matrix;
}

typedef union {
    float real;
    uint32_t bits;
} FloatBits;

/* These sort as |x| does, and unlike floats' their minimum and maximum become vector code. */
static inline uint32_t magnitude_bits(float x)
{
    return (FloatBits){.real = x}.bits & INT32_MAX;
}

/* to += scale * from */
static inline void add_scaled(float *to, const float *from, float scale, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

typedef enum {
    PRODUCT_TRANSPOSE_LEFT = 1 << 0,
    PRODUCT_TRANSPOSE_RIGHT = 1 << 1,
    PRODUCT_ADD = 1 << 2, /* adds to `out` instead of replacing it */
} ProductFlags;

/* out = left * right, on the calling thread. */
void matrix_multiply(Matrix out, Matrix left, Matrix right, unsigned flags);
void matrix_transpose(Matrix out, Matrix in);

/* Buffers that are handed out in order and reused, in the same order, after each rewind.
 * A zeroed one is empty. */
typedef struct {
    GArray *buffers;
    size_t taken;
} Workspace;

/* Uninitialised memory, aligned to 64 bytes, that lasts until the next rewind. */
void *workspace_take(Workspace *workspace, size_t bytes);
#define workspace_new(workspace, Type, count)                                                      \
    ((Type *)workspace_take(workspace, sizeof(Type) * (count)))
Matrix workspace_matrix(Workspace *workspace, size_t rows, size_t columns);
Matrix workspace_zeros(Workspace *workspace, size_t rows, size_t columns);
void workspace_rewind(Workspace *workspace);
void workspace_clear(Workspace *workspace);
