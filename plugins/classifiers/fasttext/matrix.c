#include "matrix.h"

enum { LINE_COLUMNS = CACHE_LINE / sizeof(float), SHORT_ROW = 4 * LINE_COLUMNS, ROWS_AHEAD = 3 };

/* Sums as many bands of `width` columns as fit from `column` on, and returns where they end. With
 * a constant width, the totals stay in registers. */
INLINE size_t add_bands(const Matrix *matrix, const uint32_t *rows, size_t count, float *sum,
                        size_t column, size_t width)
{
    for (; column + width <= matrix->columns; column += width) {
        float totals[LINE_COLUMNS];
        for (size_t j = 0; j < width; j++)
            totals[j] = sum[column + j];
        for (size_t i = 0; i < count; i++) {
            const LooseFloat *band = matrix->values + rows[i] * matrix->columns + column;
#pragma omp simd
            for (size_t j = 0; j < width; j++)
                totals[j] += band[j];
        }
        for (size_t j = 0; j < width; j++)
            sum[column + j] = totals[j];
    }
    return column;
}

LK_VECTORIZED static void add_short_rows(const Matrix *matrix, const uint32_t *rows, size_t count,
                                         float *sum)
{
    size_t column = add_bands(matrix, rows, count, sum, 0, LINE_COLUMNS);
    column = add_bands(matrix, rows, count, sum, column, 4);
    add_bands(matrix, rows, count, sum, column, 1);
}

/* Memory gives long rows quickest one after another, each whole. */
LK_VECTORIZED static void add_long_rows(const Matrix *matrix, const uint32_t *rows, size_t count,
                                        float *restrict sum)
{
    size_t columns = matrix->columns;
    for (size_t i = 0, fetched = 0; i < count; i++) {
        for (; fetched < MIN(i + 1 + ROWS_AHEAD, count); fetched++)
            for (size_t j = 0; j < columns + LINE_COLUMNS - 1; j += LINE_COLUMNS)
                __builtin_prefetch(matrix->values + rows[fetched] * columns + j);
        const LooseFloat *row = matrix->values + rows[i] * columns;
        for (size_t j = 0; j < columns; j++)
            sum[j] += row[j];
    }
}

INLINE void add_parts(const Matrix *matrix, size_t row, float *restrict sum, size_t width)
{
    const Codebook *codebook = &matrix->codebook;
    const uint8_t *codes = matrix->codes + row * codebook->part_count;
    float norm = matrix->norm_codes ? matrix->norms.centroids[matrix->norm_codes[row]] : 1;
    size_t column = 0;
    for (; column + width <= matrix->columns; column += width) {
        const LooseFloat *centroid = codebook->centroids + column * CENTROIDS + *codes++ * width;
        for (size_t j = 0; j < width; j++)
            sum[column + j] += norm * centroid[j];
    }
    size_t rest = matrix->columns - column;
    for (size_t j = 0; j < rest; j++)
        sum[column + j] += norm * codebook->centroids[column * CENTROIDS + *codes * rest + j];
}

LK_VECTORIZED static void add_quantized_rows(const Matrix *matrix, const uint32_t *rows,
                                             size_t count, float *sum)
{
    enum { USUAL_PART_COLUMNS = 2 };
    for (size_t i = 0; i < count; i++) {
        if (matrix->codebook.part_columns == USUAL_PART_COLUMNS)
            add_parts(matrix, rows[i], sum, USUAL_PART_COLUMNS);
        else
            add_parts(matrix, rows[i], sum, matrix->codebook.part_columns);
    }
}

void matrix_add_rows(const Matrix *matrix, const uint32_t *rows, size_t count, float *sum)
{
    if (matrix->values && matrix->columns > SHORT_ROW)
        add_long_rows(matrix, rows, count, sum);
    else if (matrix->values)
        add_short_rows(matrix, rows, count, sum);
    else
        add_quantized_rows(matrix, rows, count, sum);
}

float *matrix_expand(const Matrix *matrix)
{
    float *values = g_aligned_alloc0(matrix->rows, matrix->columns * sizeof(float), CACHE_LINE);
    for (uint32_t row = 0; row < matrix->rows; row++)
        matrix_add_rows(matrix, &row, 1, values + row * matrix->columns);
    return values;
}
