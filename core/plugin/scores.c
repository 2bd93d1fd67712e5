/* Turns a classifier's raw numbers into probabilities and decisions. */
#include <lidkit/plugin.h>

#include <float.h>
#include <math.h>

/* Below this many labels, setting a vector reduction up costs more than it saves. */
#define WIDE_ROW 48

static inline float largest(const float *row, size_t width)
{
    float most = -INFINITY;
    if (width < WIDE_ROW) {
        for (size_t j = 0; j < width; j++)
            most = row[j] > most ? row[j] : most;
        return most;
    }
#ifndef __clang__ /* which will not reorder a maximum that may meet NaN */
#pragma omp simd reduction(max : most)
#endif
    for (size_t j = 0; j < width; j++)
        most = row[j] > most ? row[j] : most;
    return most;
}

/* Returns the row's sum and finds its first maximum. */
static inline float survey(const float *row, int32_t width, int32_t *best)
{
    float most = largest(row, (size_t)width);
    float total = 0;
    int32_t first = width - 1;
    if (width < WIDE_ROW) {
        for (int32_t j = width - 1; j >= 0; j--) {
            total += row[j];
            first = row[j] >= most ? j : first;
        }
    } else {
#pragma omp simd reduction(+ : total) reduction(min : first)
        for (int32_t j = 0; j < width; j++) {
            int32_t candidate = row[j] >= most ? j : INT32_MAX;
            total += row[j];
            first = candidate < first ? candidate : first;
        }
    }
    *best = first;
    return total;
}

static inline void decide(LkScores *scores, size_t item, size_t width)
{
    float *row = lk_scores_row(scores, item);
    int32_t best;
    float total = survey(row, (int32_t)width, &best);
    if (!(total >= FLT_MIN && total <= FLT_MAX)) {
        memset(row, 0, width * sizeof *row);
        scores->decisions[item] = LK_NO_LABEL;
        scores->confidences[item] = 0;
        return;
    }
    scores->decisions[item] = best;
    scores->confidences[item] = row[best] / total;
    for (size_t j = 0; j < width; j++)
        row[j] /= total;
}

LK_VECTORIZED static void normalize_rows(LkScores *scores, const float *weights)
{
    size_t width = scores->labels->count;
    for (size_t item = 0; item < scores->count; item++) {
        float *row = lk_scores_row(scores, item);
        for (size_t j = 0; weights && j < width; j++)
            row[j] *= weights[j];
        decide(scores, item, width);
    }
}

/* With few labels a row fills no vector, so the exponential runs over many rows at once. */
LK_VECTORIZED static void exponentiate(LkScores *scores, const float *weights)
{
    size_t width = scores->labels->count;
    for (size_t item = 0; item < scores->count; item++) {
        float *row = lk_scores_row(scores, item);
        /* An excluded label must not set the scale, or the others could all underflow. */
        for (size_t j = 0; weights && j < width; j++)
            row[j] = weights[j] > 0 ? row[j] : -INFINITY;
        float most = largest(row, width);
        for (size_t j = 0; j < width; j++)
            row[j] -= most;
    }
    float *cells = scores->probabilities;
    for (size_t i = 0, count = scores->count * width; i < count; i++)
        cells[i] = lk_exp(cells[i]);
}

void lk_scores_normalize(LkScores *scores, const float *label_weights)
{
    normalize_rows(scores, label_weights);
}

void lk_scores_softmax(LkScores *scores, const float *label_weights)
{
    exponentiate(scores, label_weights);
    normalize_rows(scores, label_weights);
}
