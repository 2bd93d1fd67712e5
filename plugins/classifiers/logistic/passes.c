#include "passes.h"

#include <math.h>

/* How much of the Hessian's diagonal the preconditioner takes. All of it would scatter the many
 * eigenvalues that the penalty alone sets, which conjugate gradients otherwise solve at once. */
#define DIAGONAL_SHARE 0.1F

#define INLINE G_ALWAYS_INLINE static inline

INLINE float sum_lanes(const Lanes *lanes)
{
    Lanes v = *lanes;
    v += __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3);
    v += __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5);
    return v[0] + v[1];
}

INLINE float dot(const Lanes *left, const Lanes *right, size_t blocks)
{
    Lanes sum = {0};
    for (size_t b = 0; b < blocks; b++)
        sum += left[b] * right[b];
    return sum_lanes(&sum);
}

/* out = one sparse row times a table; with `squared`, the squares of the row's values. */
INLINE void multiply(const LkRows *matrix, size_t row, gboolean squared, const Lanes *table,
                     size_t blocks, Lanes *out)
{
    size_t first = matrix->starts[row], end = matrix->starts[row + 1];
    for (size_t b = 0; b < blocks; b += 2) {
        gboolean both = b + 1 < blocks;
        Lanes low = {0}, high = {0};
        for (size_t entry = first; entry < end; entry++) {
            const Lanes *line = table + matrix->indices[entry] * blocks + b;
            float value = matrix->values[entry] * (squared ? matrix->values[entry] : 1);
            low += value * line[0];
            if (both)
                high += value * line[1];
        }
        out[b] = low;
        if (both)
            out[b + 1] = high;
    }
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
    float scale = 1 / dot(out, softmax->is_class, blocks);
    for (size_t b = 0; b < blocks; b++)
        out[b] *= scale * softmax->is_class[b];
}

INLINE float column_penalty(const Softmax *softmax, size_t column)
{
    return column + 1 < softmax->design.by_column.count ? softmax->penalty : 0;
}

/* Adding one number to all classes' weights changes no probability. Preconditioning projects that
 * direction out, as its curvature is far below what the diagonal suggests. */
INLINE void precondition(const Softmax *softmax, size_t column, size_t blocks, Lanes *out)
{
    const Lanes *scaling = softmax->scaling + column * blocks;
    const Lanes *residual = softmax->residual + column * blocks;
    float mean = dot(scaling, residual, blocks) / dot(scaling, softmax->is_class, blocks);
    for (size_t b = 0; b < blocks; b++)
        out[b] = scaling[b] * (residual[b] - mean);
}

/* Defines a pass from the body that follows, which handles row or column `i` with the spare line
 * `line`. Up to 16 classes get copies of the body whose loops over blocks unroll away. */
#define DEFINE_PASS(name, factor)                                                                  \
    INLINE float name##_one(const Softmax *s, size_t i, float factor, size_t blocks, Lanes *line); \
    INLINE double name##_all(const Softmax *s, size_t first, size_t end, float by, size_t blocks)  \
    {                                                                                              \
        Lanes line[blocks];                                                                        \
        double sum = 0;                                                                            \
        for (size_t i = first; i < end; i++)                                                       \
            sum += name##_one(s, i, by, blocks, line);                                             \
        return sum;                                                                                \
    }                                                                                              \
    LK_VECTORIZED static double name##_vectorized(Softmax s, size_t first, size_t end, float by)   \
    {                                                                                              \
        return s.blocks == 1   ? name##_all(&s, first, end, by, 1)                                 \
               : s.blocks == 2 ? name##_all(&s, first, end, by, 2)                                 \
                               : name##_all(&s, first, end, by, s.blocks);                         \
    }                                                                                              \
    double name(const Softmax *softmax, size_t first, size_t end, float by)                        \
    {                                                                                              \
        return name##_vectorized(*softmax, first, end, by);                                        \
    }                                                                                              \
    INLINE float name##_one(const Softmax *s, size_t i, G_GNUC_UNUSED float factor, size_t blocks, \
                            G_GNUC_UNUSED Lanes *line)

DEFINE_PASS(rows_linearize, lag)
{
    find_probabilities(s, i, 0, blocks, line);
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++) {
        s->products[at] = s->row_weights[i] * line[b] - s->targets[at];
        s->curved_at[at] = line[b] + lag * (s->curved_at[at] - line[b]);
        s->changes[at] = s->row_weights[i] * s->curved_at[at] * (1 - s->curved_at[at]);
    }
    return dot(s->changes + i * blocks, s->is_class, blocks);
}

DEFINE_PASS(columns_restart, unused)
{
    Lanes *residual = s->residual + i * blocks, *scaling = s->scaling + i * blocks;
    multiply(&s->design.by_column, i, FALSE, s->products, blocks, residual);
    multiply(&s->design.by_column, i, TRUE, s->changes, blocks, scaling);
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++) {
        residual[b] = -residual[b] - column_penalty(s, i) * s->weights[at];
        scaling[b] = s->is_class[b] / (s->penalty + DIAGONAL_SHARE * scaling[b]);
        s->step[at] = (Lanes){0};
    }
    precondition(s, i, blocks, line);
    return dot(residual, line, blocks);
}

DEFINE_PASS(columns_turn, keep)
{
    Lanes *direction = s->direction + i * blocks;
    precondition(s, i, blocks, line);
    for (size_t b = 0; b < blocks; b++)
        direction[b] = line[b] + keep * direction[b];
    return column_penalty(s, i) * dot(direction, direction, blocks);
}

/* A row's Hessian is weight * (diag(p) - p p'). */
DEFINE_PASS(rows_curve, unused)
{
    const Lanes *probabilities = s->curved_at + i * blocks;
    Lanes *products = s->products + i * blocks;
    multiply(&s->design.by_row, i, FALSE, s->direction, blocks, line);
    float mean = dot(probabilities, line, blocks);
    for (size_t b = 0; b < blocks; b++) {
        line[b] -= mean;
        products[b] = s->row_weights[i] * probabilities[b] * line[b];
    }
    return dot(products, line, blocks);
}

DEFINE_PASS(columns_advance, length)
{
    multiply(&s->design.by_column, i, FALSE, s->products, blocks, line);
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++) {
        s->step[at] += length * s->direction[at];
        s->residual[at] -= length * (line[b] + column_penalty(s, i) * s->direction[at]);
    }
    precondition(s, i, blocks, line);
    return dot(s->residual + i * blocks, line, blocks);
}

DEFINE_PASS(rows_follow_step, unused)
{
    multiply(&s->design.by_row, i, FALSE, s->step, blocks, s->changes + i * blocks);
    return 0;
}

DEFINE_PASS(rows_slope, length)
{
    find_probabilities(s, i, length, blocks, line);
    for (size_t b = 0; b < blocks; b++)
        line[b] = s->row_weights[i] * line[b] - s->targets[i * blocks + b];
    return dot(line, s->changes + i * blocks, blocks);
}

DEFINE_PASS(columns_slope, length)
{
    for (size_t b = 0, at = i * blocks; b < blocks; b++, at++)
        line[b] = s->weights[at] + length * s->step[at];
    return column_penalty(s, i) * dot(line, s->step + i * blocks, blocks);
}

DEFINE_PASS(rows_move, length)
{
    for (size_t at = i * blocks; at < (i + 1) * blocks; at++)
        s->scores[at] += length * s->changes[at];
    return 0;
}

DEFINE_PASS(columns_move, length)
{
    for (size_t at = i * blocks; at < (i + 1) * blocks; at++)
        s->weights[at] += length * s->step[at];
    return 0;
}
