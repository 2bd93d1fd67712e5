/* The two scores that rank results, with the bootstrap behind their intervals and tests. */
#pragma once

#include "core/base/json.h"
#include "core/pipeline/graph.h"

#define LK_RESAMPLES 1000

typedef struct {
    const LkOutcome *outcome;
    const uint8_t *averaged; /* NULL, or which labels macro F1 may average */
    size_t fold_count;
    const uint8_t *folds; /* each item's fold; NULL when there is one */
} LkFoldedOutcome;

/* Sets `items`, `accuracy` and `macro_f1` in `row`; with folds, their mean, spread and values. */
void lk_metrics_add_scores(const LkFoldedOutcome *folded, json_t *row);

/* Sets the intervals in `row`. Returns each metric's resampled values as an object of strings,
 * with the identity of the items: rows on the same items get the same resamples, and so pair up. */
json_t *lk_metrics_resample(const LkFoldedOutcome *folded, json_t *row);

/* The two-sided p-value of the observed difference between two rows' scores; null unless their
 * resamples pair up. */
json_t *lk_metrics_paired_test(const json_t *resamples, const json_t *other, const char *metric,
                               double difference);
