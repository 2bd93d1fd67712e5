/* A metric that only an evaluator can compute, so that each fold and resample is handed to it. */
#pragma once

#include "core/pipeline/step.h"
#include "core/plugin/report.h"
#include "metrics.h"

LkReport *lk_evaluator_run(const LkStep *evaluator, const LkOutcome *outcome, GError **error);

typedef struct {
    LkSession *session;
    const LkStep *evaluator;
    const char *key; /* of the number in its report */
} LkReportedMetric;

/* Sets `*value` to the metric of the fold, or NAN. Unless `sums` is NULL, adds to it the value in
 * each resample. */
gboolean lk_reported_metric_measure(const LkReportedMetric *metric, const LkFoldOutcome *fold,
                                    double *value, float *sums, GError **error);
