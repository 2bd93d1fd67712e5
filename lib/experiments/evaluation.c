#include "evaluation.h"

#include "core/pipeline/step.h"
#include "core/plugin/report.h"

static LkReport *run_evaluator(const LkEvaluation *evaluation, const LkNode *node,
                               const LkOutcome *outcome, GError **error)
{
    g_autoptr(LkStep) step =
        lk_step_new(node, &evaluation->labels->known, evaluation->items->batch.unit);
    g_autoptr(LkReport) report = lk_report_new(node->name, node->plugin->name);
    if (!lk_step_take_shape(step, error) || !lk_step_load(step, evaluation->session, error) ||
        !(node->plugin->evaluate(step->instance, outcome, report, error) ||
          lk_step_blame(step, error)))
        return NULL;
    return g_steal_pointer(&report);
}

gboolean lk_evaluation_run(const LkEvaluation *evaluation, const LkScores *scores, json_t *row,
                           json_t **resamples, GError **error)
{
    const LkLabels *labels = &evaluation->labels->all;
    int32_t undetermined = lk_labels_find(labels, LK_UNDETERMINED);
    g_autofree int32_t *predicted = g_new(int32_t, scores->count);
    for (size_t i = 0; i < scores->count; i++)
        predicted[i] = scores->decisions[i] == LK_NO_LABEL ? undetermined : scores->decisions[i];
    LkOutcome outcome = {
        .items = *evaluation->items, .labels = labels, .predicted = predicted, .scores = scores};

    g_autoptr(json_t) reports = json_array();
    g_autoptr(GBytes) averaged = NULL;
    for (guint i = 0; i < evaluation->evaluators->len; i++) {
        g_autoptr(LkReport) report =
            run_evaluator(evaluation, evaluation->evaluators->pdata[i], &outcome, error);
        if (!report)
            return FALSE;
        json_array_append(reports, report->json);
        if (!averaged && report->averaged_labels &&
            g_bytes_get_size(report->averaged_labels) == labels->count)
            averaged = g_steal_pointer(&report->averaged_labels);
    }

    LkFoldedOutcome folded = {.outcome = &outcome,
                              .averaged = averaged ? g_bytes_get_data(averaged, NULL) : NULL,
                              .fold_count = evaluation->fold_count,
                              .folds = evaluation->folds};
    lk_metrics_add_scores(&folded, row);
    if (!resamples)
        return TRUE;
    *resamples = lk_metrics_resample(&folded, row);
    for (size_t i = 0; i < json_array_size(reports); i++)
        json_object_update_missing(row, json_object_get(json_array_get(reports, i), "metrics"));
    json_object_set(row, "evaluators", reports);
    return TRUE;
}
