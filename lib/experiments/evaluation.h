/* From one model's scores to one row of results. */
#pragma once

#include "judge.h"
#include "predictions.h"

typedef struct {
    const LkJudge *judge;
    LkGold gold;
    size_t fold_count;
    const uint8_t *folds; /* each item's fold; NULL when there is one */
} LkEvaluation;

/* Sets `items`, `accuracy`, `macro_f1` and the judge's metric in `row`; with folds, their mean,
 * spread and values. With `resamples`, also the intervals and the evaluators' reports. */
gboolean lk_evaluation_run(const LkEvaluation *evaluation, const LkScores *scores, json_t *row,
                           json_t **resamples, GError **error);

/* The same for a file of predictions, and for a row that needs only its name and setting. Leaves
 * the scores in `output`, which starts zeroed. */
gboolean lk_evaluation_run_on_predictions(const LkEvaluation *evaluation,
                                          const LkPredictions *predictions, LkOutput *output,
                                          json_t *row, json_t **resamples, GError **error);

/* Sets and returns the mean. The spread is the sample standard deviation, as KEY_sd. */
double lk_row_set_mean(json_t *row, const char *key, const double *values, size_t count,
                       gboolean with_spread);
/* Centres a metric's resampled values on its score, keeps them and sets their interval. */
void lk_row_set_interval(json_t *row, json_t *resamples, const char *metric, float *values,
                         double score);
