/* Records what the plugin under test gives for a batch, once it is found to be well formed. */
#pragma once

#include "core/pipeline/model.h"

typedef struct {
    size_t sentences_per_call; /* 0: all in one call */
    const float *label_weights;
    gboolean allows_shortcuts; /* best_only and may_repeat_columns */
    gboolean decisions_only;   /* leaves the probabilities out of the record */
} LkObserveOptions;

/* A list of numbers that stands for texts, rows, sequences or scores. */
GArray *lk_observe(const LkModel *model, const LkBatch *batch, const LkObserveOptions *options,
                   GError **error);

/* Fails with the first item of `batch` on which two records differ, followed by `occasion`. */
gboolean lk_records_agree(const GArray *expected, const GArray *actual, double tolerance,
                          const LkBatch *batch, const char *occasion, GError **error);
