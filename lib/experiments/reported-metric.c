#include "reported-metric.h"

#include "bootstrap.h"
#include "lib/training/set.h"

#include <math.h>

/* In place of a resample's number: each sentence once. */
#define AS_OBSERVED SIZE_MAX

LkReport *lk_evaluator_run(const LkStep *evaluator, const LkOutcome *outcome, GError **error)
{
    g_autoptr(LkReport) report = lk_report_new(evaluator->node->name, evaluator->plugin->name);
    if (evaluator->plugin->evaluate(evaluator->instance, outcome, report, error) ||
        lk_step_blame(evaluator, error))
        return g_steal_pointer(&report);
    return NULL;
}

static gboolean read_metric(const LkReportedMetric *metric, const LkOutcome *outcome, double *value,
                            GError **error)
{
    g_autoptr(LkReport) report = lk_evaluator_run(metric->evaluator, outcome, error);
    if (!report)
        return FALSE;
    const json_t *number = json_object_get(json_object_get(report->json, "metrics"), metric->key);
    *value = json_is_number(number) ? json_number_value(number) : NAN;
    return TRUE;
}

/* ---- An outcome made of another's items ---- */

typedef struct {
    const LkReportedMetric *metric;
    const LkFoldOutcome *fold;
    LkBatch sentences;
    float *sums;
} Resampling;

/* The items of a resample, in order. */
static GArray *pick_items(const Resampling *resampling, size_t resample)
{
    const LkBatch *batch = &resampling->sentences;
    GArray *picked = g_array_sized_new(FALSE, FALSE, sizeof(size_t), (guint)batch->count);
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = lk_sentence_end(batch, first);
        if (!lk_fold_holds(resampling->fold, first))
            continue;
        for (unsigned left = resample == AS_OBSERVED ? 1 : lk_resample_weight(first, resample);
             left > 0; left--)
            for (size_t item = first; item < end; item++)
                g_array_append_val(picked, item);
    }
    return picked;
}

/* The picked entries of an array that has `size` bytes for each item, or NULL for NULL. */
static inline void *gather(GPtrArray *allocations, const GArray *picked, const void *all,
                           size_t size)
{
    if (!all)
        return NULL;
    char *some = g_malloc_n(picked->len, size);
    for (size_t i = 0; i < picked->len; i++)
        memcpy(some + i * size, (const char *)all + g_array_index(picked, size_t, i) * size, size);
    g_ptr_array_add(allocations, some);
    return some;
}

static gboolean measure_resample(const Resampling *resampling, size_t resample, double *value,
                                 GError **error)
{
    g_autoptr(GArray) picked = pick_items(resampling, resample);
    *value = NAN;
    if (picked->len == 0)
        return TRUE;
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
#define PICK(array) ((array) = gather(allocations, picked, (array), sizeof *(array)))
    LkOutcome outcome = *resampling->fold->outcome;
    LkScores scores = *outcome.scores;
    outcome.scores = &scores;
    outcome.items.batch.count = scores.count = picked->len;
    PICK(outcome.items.batch.texts);
    PICK(outcome.items.batch.hints);
    PICK(outcome.items.batch.starts_sentence);
    PICK(outcome.items.labels);
    PICK(outcome.items.weights);
    PICK(outcome.items.source_ids);
    PICK(outcome.predicted);
    PICK(outcome.unseen);
    PICK(outcome.gold_probabilities);
    PICK(scores.decisions);
    PICK(scores.confidences);
    PICK(scores.familiarities);
#undef PICK
    if (outcome.items.batch.starts_sentence)
        *(uint8_t *)outcome.items.batch.starts_sentence = TRUE;
    /* With many labels, copying their probabilities would take most of the time. */
    scores.probabilities = resampling->metric->evaluator->plugin->flags & LK_SKIPS_SCORE_ROWS
                               ? NULL
                               : gather(allocations, picked, scores.probabilities,
                                        scores.labels->count * sizeof(float));
    return read_metric(resampling->metric, &outcome, value, error);
}

static gboolean add_resample(void *data, size_t resample, G_GNUC_UNUSED unsigned thread,
                             GError **error)
{
    const Resampling *resampling = data;
    double value;
    if (!lk_session_continues(resampling->metric->session, error) ||
        !measure_resample(resampling, resample, &value, error))
        return FALSE;
    resampling->sums[resample] += (float)value;
    return TRUE;
}

gboolean lk_reported_metric_measure(const LkReportedMetric *metric, const LkFoldOutcome *fold,
                                    double *value, float *sums, GError **error)
{
    LkOutcome outcome = *fold->outcome;
    g_autofree uint8_t *averaged = lk_fold_averaged(fold);
    outcome.averaged = averaged;
    Resampling resampling = {.metric = metric,
                             .fold = &(LkFoldOutcome){&outcome, fold->folds, fold->fold},
                             .sentences = lk_items_by_sentence(&outcome.items),
                             .sums = sums};
    if (!(fold->folds ? measure_resample(&resampling, AS_OBSERVED, value, error)
                      : read_metric(metric, &outcome, value, error)))
        return FALSE;
    return !sums ||
           lk_workers_try(metric->session->workers, LK_RESAMPLES, add_resample, &resampling, error);
}
