/* Grows a decision tree and stores it. */
#pragma once

#include "plugins/common/samples.h"

enum { CRITERION_GINI, CRITERION_ENTROPY };

typedef struct {
    int criterion;
    int max_depth, max_leaves; /* 0 for no limit */
    int min_leaf;
} TreeRules;

/* Stores these arrays, with the root first:
 *   columns, thresholds  each node's test. It passes on a value further from 0 than the threshold,
 *                        on the threshold's side, so a row without the column always fails it.
 *   branches             the node for rows that pass, or 0 in a leaf; others go to the next node
 *   starts               where each node's part of the last two arrays starts, and their length
 *   labels, shares       the labels of a node's training rows, heaviest first, and their shares */
gboolean tree_grow(LkFit *fit, const Samples *samples, const TreeRules *rules, GError **error);
