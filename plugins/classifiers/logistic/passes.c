#include "passes.h"

#include <math.h>

/* How much of the Hessian's diagonal the preconditioner takes. All of it would scatter the many
 * eigenvalues that the penalty alone sets, which conjugate gradients otherwise solve at once. */
#define DIAGONAL_SHARE 0.05F

#define INLINE __attribute__((always_inline)) static inline

/* Puts the sum of the lanes in each of them. */
INLINE void spread_sum(Lanes *lanes)
{
    Lanes v = *lanes;
    v += (Lanes){v[4], v[5], v[6], v[7], v[0], v[1], v[2], v[3]};
    v += (Lanes){v[2], v[3], v[0], v[1], v[6], v[7], v[4], v[5]};
    *lanes = v + (Lanes){v[1], v[0], v[3], v[2], v[5], v[4], v[7], v[6]};
}

/* Sets each lane of `out` to the dot product of two lines. */
INLINE void dot(const Lanes *left, const Lanes *right, size_t blocks, Lanes *out)
{
    *out = left[0] * right[0];
    for (size_t b = 1; b < blocks; b++)
        *out += left[b] * right[b];
    spread_sum(out);
}

/* Adds one entry of a sparse row times `width` blocks of a table to `sums`. */
INLINE void add_entry(const LkRows *matrix, size_t entry, gboolean squared, const Lanes *table,
                      size_t blocks, size_t width, Lanes *sums)
{
    float value = matrix->values[entry] * (squared ? matrix->values[entry] : 1);
    for (size_t b = 0; b < width; b++)
        sums[b] += value * table[matrix->indices[entry] * blocks + b];
}

/* Two sums, so that one addition need not wait for the last. */
INLINE void multiply_blocks(const LkRows *matrix, size_t row, gboolean squared, const Lanes *table,
                            size_t blocks, size_t width, Lanes *out)
{
    Lanes even[STRIP_BLOCKS] = {0}, odd[STRIP_BLOCKS] = {0};
    size_t entry = matrix->starts[row], end = matrix->starts[row + 1];
    for (; entry + 1 < end; entry += 2) {
        add_entry(matrix, entry, squared, table, blocks, width, even);
        add_entry(matrix, entry + 1, squared, table, blocks, width, odd);
    }
    if (entry < end)
        add_entry(matrix, entry, squared, table, blocks, width, even);
    for (size_t b = 0; b < width; b++)
        out[b] = even[b] + odd[b];
}

/* out = one sparse row times `width` blocks of a table; with `squared`, the squares of its values.
 */
INLINE void multiply_strip(const LkRows *matrix, size_t row, gboolean squared, const Lanes *table,
                           size_t blocks, size_t width, Lanes *out)
{
    size_t b = 0;
    for (; b + STRIP_BLOCKS <= width; b += STRIP_BLOCKS)
        multiply_blocks(matrix, row, squared, table + b, blocks, STRIP_BLOCKS, out + b);
    for (; b + 2 <= width; b += 2)
        multiply_blocks(matrix, row, squared, table + b, blocks, 2, out + b);
    if (b < width)
        multiply_blocks(matrix, row, squared, table + b, blocks, 1, out + b);
}

/* The same for all blocks, unless multiply_ahead() has done it. */
INLINE void multiply(const Softmax *softmax, const LkRows *matrix, size_t row, gboolean squared,
                     const Lanes *table, size_t blocks, Lanes *out)
{
    if (blocks > STRIP_BLOCKS && softmax->multiplied)
        memcpy(out, softmax->multiplied + row * blocks, blocks * sizeof(Lanes));
    else
        multiply_strip(matrix, row, squared, table, blocks, blocks, out);
}

LK_VECTORIZED static void multiply_all_rows(const LkRows *matrix, gboolean squared,
                                            const Lanes *strip, size_t width, Lanes *out,
                                            size_t blocks)
{
    for (size_t row = 0; row < matrix->count; row++)
        if (squared)
            multiply_strip(matrix, row, TRUE, strip, STRIP_BLOCKS, width, out + row * blocks);
        else
            multiply_strip(matrix, row, FALSE, strip, STRIP_BLOCKS, width, out + row * blocks);
}

void multiply_ahead(const Softmax *softmax, Product product, size_t first_block, Lanes *strip)
{
    size_t blocks = softmax->blocks, width = MIN(blocks - first_block, STRIP_BLOCKS);
    for (size_t line = 0; line < product.matrix->columns; line++)
        for (size_t b = 0; b < width; b++)
            strip[line * STRIP_BLOCKS + b] = product.table[line * blocks + first_block + b];
    multiply_all_rows(product.matrix, product.squared, strip, width,
                      softmax->multiplied + first_block, blocks);
}

/* The probabilities of a row whose scores have moved by `length` times their changes. */
INLINE void find_probabilities(const Softmax *softmax, size_t row, float length, size_t blocks,
                               Lanes *out)
{
    for (size_t b = 0; b < blocks; b++)
        out[b] = softmax->scores[row * blocks + b] + length * softmax->changes[row * blocks + b];
    float *values = (float *)out, highest = values[0];
    for (size_t i = 1; i < softmax->classes; i++)
        highest = values[i] > highest ? values[i] : highest;
#pragma omp simd simdlen(LANES)
    for (size_t i = 0; i < blocks * LANES; i++)
        values[i] = lk_exp(values[i] - highest);
    Lanes total;
    dot(out, softmax->is_class, blocks, &total);
    for (size_t b = 0; b < blocks; b++)
        out[b] *= softmax->is_class[b] / total;
}

INLINE float column_penalty(const Softmax *softmax, size_t column)
{
    return column + 1 < softmax->design.by_column.count ? softmax->penalty : 0;
}

/* Adding one number to all classes' weights changes no probability, so the curvature that way is
 * far below what the diagonal suggests. Shifting the residual keeps z, scaling * residual, from
 * going that way. Stores a column's residual and adds residual . z to `sum`. */
INLINE void set_residual(const Softmax *softmax, size_t column, const Lanes *residual,
                         size_t blocks, Lanes *sum)
{
    const Lanes *scaling = softmax->scaling + column * blocks;
    Lanes shift;
    dot(scaling, residual, blocks, &shift);
    shift *= softmax->inverse_scaling_sums[column];
    for (size_t b = 0; b < blocks; b++) {
        Lanes shifted = softmax->residual[column * blocks + b] = residual[b] - shift;
        *sum += scaling[b] * shifted * shifted;
    }
}

/* Defines a pass from the body that follows, which handles row or column `i` with the spare line
 * `line` and adds to `sum`. Up to 16 classes get copies whose loops over blocks unroll away. */
#define DEFINE_PASS(name, factor)                                                                  \
    INLINE void name##_one(const Softmax *s, size_t i, float(factor), size_t blocks, Lanes *line,  \
                           Lanes *sum);                                                            \
    INLINE double name##_all(const Softmax *s, size_t first, size_t end, float by, size_t blocks,  \
                             Lanes *line)                                                          \
    {                                                                                              \
        Lanes sum = {0};                                                                           \
        for (size_t i = first; i < end; i++)                                                       \
            name##_one(s, i, by, blocks, line, &sum);                                              \
        spread_sum(&sum);                                                                          \
        return sum[0];                                                                             \
    }                                                                                              \
    LK_VECTORIZED static double name##_vectorized(const Softmax *softmax, size_t first,            \
                                                  size_t end, float by)                            \
    {                                                                                              \
        const Softmax s = *softmax; /* a copy that no store can change */                          \
        Lanes short_line[2], long_line[s.blocks];                                                  \
        return s.blocks == 1   ? name##_all(&s, first, end, by, 1, short_line)                     \
               : s.blocks == 2 ? name##_all(&s, first, end, by, 2, short_line)                     \
                               : name##_all(&s, first, end, by, s.blocks, long_line);              \
    }                                                                                              \
    double name(const Softmax *softmax, size_t first, size_t end, float by)                        \
    {                                                                                              \
        return name##_vectorized(softmax, first, end, by);                                         \
    }                                                                                              \
    INLINE void name##_one(const Softmax *s, size_t i, G_GNUC_UNUSED float(factor), size_t blocks, \
                           G_GNUC_UNUSED Lanes *line, G_GNUC_UNUSED Lanes *sum)

DEFINE_PASS(rows_linearize, lag)
{
    find_probabilities(s, i, 0, blocks, line);
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++) {
        s->products[at] = s->row_weights[i] * line[b] - s->targets[at];
        s->curved_at[at] = line[b] + lag * (s->curved_at[at] - line[b]);
        s->changes[at] = s->row_weights[i] * s->curved_at[at] * (1 - s->curved_at[at]);
        *sum += s->changes[at];
    }
}

DEFINE_PASS(columns_scale, unused)
{
    Lanes *scaling = s->scaling + i * blocks, total;
    multiply(s, &s->design.by_column, i, TRUE, s->changes, blocks, line);
    for (size_t b = 0; b < blocks; b++)
        scaling[b] = s->is_class[b] / (s->penalty + DIAGONAL_SHARE * line[b]);
    dot(scaling, s->is_class, blocks, &total);
    s->inverse_scaling_sums[i] = 1 / total[0];
}

DEFINE_PASS(columns_restart, unused)
{
    multiply(s, &s->design.by_column, i, FALSE, s->products, blocks, line);
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++) {
        line[b] = -line[b] - column_penalty(s, i) * s->weights[at];
        s->step[at] = (Lanes){0};
    }
    set_residual(s, i, line, blocks, sum);
}

DEFINE_PASS(columns_turn, keep)
{
    for (size_t at = i * blocks; at < (i + 1) * blocks; at++) {
        s->direction[at] = s->scaling[at] * s->residual[at] + keep * s->direction[at];
        *sum += column_penalty(s, i) * s->direction[at] * s->direction[at];
    }
}

/* A row's Hessian is weight * (diag(p) - p p'). */
DEFINE_PASS(rows_curve, unused)
{
    const Lanes *probabilities = s->curved_at + i * blocks;
    Lanes mean;
    multiply(s, &s->design.by_row, i, FALSE, s->direction, blocks, line);
    dot(probabilities, line, blocks, &mean);
    for (size_t b = 0; b < blocks; b++) {
        Lanes centred = line[b] - mean, product = s->row_weights[i] * probabilities[b] * centred;
        s->products[i * blocks + b] = product;
        *sum += product * centred;
    }
}

DEFINE_PASS(columns_advance, length)
{
    multiply(s, &s->design.by_column, i, FALSE, s->products, blocks, line);
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++) {
        line[b] = s->residual[at] - length * (line[b] + column_penalty(s, i) * s->direction[at]);
        s->step[at] += length * s->direction[at];
    }
    set_residual(s, i, line, blocks, sum);
}

DEFINE_PASS(rows_follow_step, unused)
{
    multiply(s, &s->design.by_row, i, FALSE, s->step, blocks, s->changes + i * blocks);
}

DEFINE_PASS(rows_slope, length)
{
    find_probabilities(s, i, length, blocks, line);
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++)
        *sum += (s->row_weights[i] * line[b] - s->targets[at]) * s->changes[at];
}

DEFINE_PASS(columns_slope, length)
{
    for (size_t at = i * blocks; at < (i + 1) * blocks; at++)
        *sum += column_penalty(s, i) * (s->weights[at] + length * s->step[at]) * s->step[at];
}

DEFINE_PASS(rows_move, length)
{
    for (size_t at = i * blocks; at < (i + 1) * blocks; at++)
        s->scores[at] += length * s->changes[at];
}

DEFINE_PASS(columns_move, length)
{
    for (size_t at = i * blocks; at < (i + 1) * blocks; at++)
        s->weights[at] += length * s->step[at];
}
