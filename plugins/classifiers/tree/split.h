/* Finds the best split of one node's samples. */
#pragma once

#include "grow.h"

/* A non-zero cell. A column's positive values are the feature 2 * column, and its negative values
 * the next one, so that every split takes the largest magnitudes of one feature. */
typedef struct {
    uint32_t feature;
    uint32_t sample;
    float magnitude;
} Cell;

/* The samples' cells, sorted by feature and then by falling magnitude. For g_free(). */
Cell *cells_sort(const Samples *samples, size_t *count);

/* What has reached a node. */
typedef struct {
    const Cell *cells;
    size_t cell_count;
    const double *label_weights;
    size_t items;
    const uint32_t *frequencies; /* each feature's cells in the whole tree */
} Population;

typedef struct {
    size_t first, end; /* the cells whose samples pass; none when there is no split */
    float threshold;   /* a magnitude */
    double gain;       /* the fall in impurity times weight */
} Split;

/* `seed` chooses among equally good splits on equally rare features. */
Split split_find(const Samples *samples, const Population *node, const TreeRules *rules,
                 uint32_t seed);
