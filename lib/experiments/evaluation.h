/* From one model's scores to one row of results. */
#pragma once

#include "lib/training/labels.h"
#include "metrics.h"

typedef struct {
    LkSession *session;
    const GPtrArray *evaluators; /* their nodes */
    LkLabelTable *labels;        /* holds LK_UNDETERMINED */
    const LkItems *items;
    size_t fold_count;
    const uint8_t *folds;
} LkEvaluation;

/* Sets the scores in `row`. With `resamples`, also the intervals and the evaluators' reports. */
gboolean lk_evaluation_run(const LkEvaluation *evaluation, const LkScores *scores, json_t *row,
                           json_t **resamples, GError **error);
