/* The bootstrap behind the intervals and the paired tests. Rows that are scored on the same items
 * get the same resamples, whatever the metric, and so pair up. */
#pragma once

#include "core/base/json.h"
#include "metrics.h"

/* How often the sentence that starts at item `first` appears in one resample. */
unsigned lk_resample_weight(size_t first, size_t resample);

/* Adds each metric's value in each resample of the fold to `sums`. */
void lk_resample_standard(const LkFoldOutcome *fold, const LkStandardMetric *const *metrics,
                          size_t metric_count, float (*sums)[LK_RESAMPLES]);

/* The 95% interval of the resampled values, moved so that their mean is the observed one. */
json_t *lk_resamples_interval(const float *values, double observed);

json_t *lk_resamples_pack(const float *values);
/* What tells whether two rows' resamples pair up. `folds` may be NULL. */
json_t *lk_items_identity(const LkItems *items, const LkLabels *labels, const uint8_t *folds);

/* From an array with each seed's resamples, the resampled values of their mean. Equal numbers of
 * seeds get the same draws, and so pair up. FALSE if a seed lacks the metric. */
gboolean lk_resample_seeds(const json_t *resamples, const char *metric, float *values);

/* The two-sided p-value of the observed difference between two rows' scores; null unless their
 * resamples pair up. Each object has its identity as "items", and packed values by metric. */
json_t *lk_paired_test(const json_t *resamples, const json_t *other, const char *metric,
                       double difference);
