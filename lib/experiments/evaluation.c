#include "evaluation.h"

#include "bootstrap.h"

#include <math.h>

enum { MOST_METRICS = 3 };

/* The metrics of one row: the standard ones, and then any that an evaluator reports. */
typedef struct {
    size_t count, standard_count;
    const char *names[MOST_METRICS];
    const LkStandardMetric *standard[MOST_METRICS];
    double by_fold[MOST_METRICS][LK_MAX_FOLDS];
    float resampled[MOST_METRICS][LK_RESAMPLES]; /* summed over the folds */
} Figures;

static void list_metrics(Figures *figures, const LkJudge *judge)
{
    figures->names[figures->count++] = "accuracy";
    figures->names[figures->count++] = "macro_f1";
    if (!g_str_equal(judge->metric, "accuracy") && !g_str_equal(judge->metric, "macro_f1"))
        figures->names[figures->count++] = judge->metric;
    figures->standard_count = figures->count - !judge->standard;
    for (size_t i = 0; i < figures->standard_count; i++)
        figures->standard[i] = lk_standard_metric(figures->names[i]);
}

static gboolean measure_fold(Figures *figures, const LkJudge *judge, const LkFoldOutcome *fold,
                             gboolean resamples, GError **error)
{
    for (size_t i = 0; i < figures->standard_count; i++)
        figures->by_fold[i][fold->fold] = lk_fold_score(fold, figures->standard[i]);
    if (resamples)
        lk_resample_standard(fold, figures->standard, figures->standard_count, figures->resampled);
    size_t last = figures->count - 1;
    return judge->standard ||
           lk_reported_metric_measure(&judge->reported, fold, &figures->by_fold[last][fold->fold],
                                      resamples ? figures->resampled[last] : NULL, error);
}

static void set_with_suffix(json_t *row, const char *metric, const char *suffix, json_t *value)
{
    g_autofree char *key = g_strconcat(metric, suffix, NULL);
    json_object_set_new(row, key, value);
}

double lk_row_set_mean(json_t *row, const char *key, const double *values, size_t count,
                       gboolean with_spread)
{
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += (values[i] - mean) / (double)(i + 1); /* exact for equal values */
    for (size_t i = 0; i < count; i++)
        squares += pow(values[i] - mean, 2);
    json_object_set_new(row, key, lk_json_real(mean));
    if (with_spread && count > 1)
        set_with_suffix(row, key, "_sd", lk_json_real(sqrt(squares / (double)(count - 1))));
    return mean;
}

void lk_row_set_interval(json_t *row, json_t *resamples, const char *metric, float *values,
                         double score)
{
    set_with_suffix(row, metric, "_interval", lk_resamples_interval(values, score));
    json_object_set_new(resamples, metric, lk_resamples_pack(values));
}

static json_t *list_folds(const Figures *figures, size_t count)
{
    json_t *folds = json_array();
    for (size_t fold = 0; fold < count; fold++) {
        json_t *scores = json_object();
        for (size_t i = 0; i < figures->count; i++)
            json_object_set_new(scores, figures->names[i], lk_json_real(figures->by_fold[i][fold]));
        json_array_append_new(folds, scores);
    }
    return folds;
}

/* What is resampled is what is reported: the mean over folds, each resampled within itself. */
static void add_figures(json_t *row, json_t *resamples, Figures *figures, size_t fold_count)
{
    for (size_t i = 0; i < figures->count; i++) {
        const char *metric = figures->names[i];
        double mean = lk_row_set_mean(row, metric, figures->by_fold[i], fold_count, TRUE);
        if (!resamples)
            continue;
        float *values = figures->resampled[i];
        for (size_t resample = 0; resample < LK_RESAMPLES; resample++)
            values[resample] /= (float)fold_count;
        lk_row_set_interval(row, resamples, metric, values, mean);
    }
    if (fold_count > 1)
        json_object_set_new(row, "folds", list_folds(figures, fold_count));
}

gboolean lk_evaluation_run(const LkEvaluation *evaluation, const LkScores *scores, json_t *row,
                           json_t **resamples, GError **error)
{
    const LkJudge *judge = evaluation->judge;
    g_auto(LkOutcome) outcome = lk_outcome_make(&evaluation->gold, scores);
    g_autoptr(json_t) reports = lk_judge_report(judge, &outcome, error);
    if (!reports)
        return FALSE;

    Figures figures = {0};
    list_metrics(&figures, judge);
    for (size_t fold = 0; fold < evaluation->fold_count; fold++)
        if (!measure_fold(&figures, judge, &(LkFoldOutcome){&outcome, evaluation->folds, fold},
                          resamples != NULL, error))
            return FALSE;
    if (resamples)
        *resamples = json_pack(
            "{so}", "items", lk_items_identity(&outcome.items, outcome.labels, evaluation->folds));
    json_object_set_new(row, "items", json_integer((json_int_t)scores->count));
    add_figures(row, resamples ? *resamples : NULL, &figures, evaluation->fold_count);
    if (!resamples)
        return TRUE;
    for (size_t i = 0; i < json_array_size(reports); i++)
        json_object_update_missing(row, json_object_get(json_array_get(reports, i), "metrics"));
    json_object_set(row, "evaluators", reports);
    return TRUE;
}

gboolean lk_evaluation_run_on_predictions(const LkEvaluation *evaluation,
                                          const LkPredictions *predictions, LkOutput *output,
                                          json_t *row, json_t **resamples, GError **error)
{
    lk_predictions_to_scores(predictions, &evaluation->gold.labels->all,
                             evaluation->judge->reads_rows, output);
    json_object_update_new(row,
                           json_pack("{ss sn sn sn s[]}", "plugin", "predictions", "train_seconds",
                                     "items_per_second", "model_bytes", "training"));
    if (predictions->column)
        json_object_set_new(row, "column", lk_json_string(predictions->column));
    LkEvaluation of_file = *evaluation;
    of_file.gold.lacks_probabilities = TRUE;
    return lk_evaluation_run(&of_file, &output->scores, row, resamples, error);
}
