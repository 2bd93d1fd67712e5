#include "judge.h"

#include "core/pipeline/output.h"

#include <math.h>

/* ---- Outcomes ---- */

LkOutcome lk_outcome_make(const LkGold *gold, const LkScores *scores)
{
    const LkLabels *labels = &gold->labels->all;
    int32_t undetermined = lk_labels_find(labels, LK_UNDETERMINED);
    int32_t *predicted = g_new(int32_t, scores->count);
    uint8_t *averaged = g_new0(uint8_t, labels->count);
    float *probabilities = g_new0(float, scores->count);
    for (size_t i = 0; i < scores->count; i++) {
        size_t label = (size_t)gold->items->labels[i];
        if (gold->probabilities)
            probabilities[i] = gold->probabilities[i];
        else if (scores->probabilities && label < scores->labels->count)
            probabilities[i] = lk_scores_row(scores, i)[label];
        predicted[i] = scores->decisions[i] == LK_NO_LABEL ? undetermined : scores->decisions[i];
        averaged[label] = TRUE;
        averaged[predicted[i]] |= (size_t)predicted[i] < gold->averaged_if_predicted;
    }
    return (LkOutcome){.items = *gold->items,
                       .labels = labels,
                       .predicted = predicted,
                       .scores = scores,
                       .averaged = averaged,
                       .unseen = gold->unseen,
                       .lacks_probabilities = gold->lacks_probabilities,
                       .gold_probabilities = probabilities};
}

void lk_outcome_clear(LkOutcome *outcome)
{
    g_free((void *)outcome->predicted);
    g_free((void *)outcome->averaged);
    g_free((void *)outcome->gold_probabilities);
}

json_t *lk_judge_report(const LkJudge *judge, LkOutcome *outcome, GError **error)
{
    size_t label_count = outcome->labels->count;
    g_autoptr(json_t) reports = json_array();
    g_autoptr(GBytes) chosen = NULL;
    for (guint i = 0; i < judge->evaluators->len; i++) {
        g_autoptr(LkReport) report = lk_evaluator_run(judge->evaluators->pdata[i], outcome, error);
        if (!report)
            return NULL;
        json_array_append(reports, report->json);
        if (!chosen && report->averaged_labels &&
            g_bytes_get_size(report->averaged_labels) == label_count)
            chosen = g_steal_pointer(&report->averaged_labels);
    }
    if (chosen) {
        g_autofree LkTally *tallies = lk_outcome_tally(outcome);
        const uint8_t *flags = g_bytes_get_data(chosen, NULL);
        for (size_t label = 0; label < label_count; label++)
            ((uint8_t *)outcome->averaged)[label] =
                flags[label] && tallies[label].gold + tallies[label].predicted > 0;
    }
    return g_steal_pointer(&reports);
}

/* ---- Finding the metric, by trying the evaluators on made-up answers ---- */

/* Either every answer is right and sure, or each is by turns missing and wrong with doubts. */
static void make_up_scores(LkOutput *output, const LkGold *gold, gboolean are_right,
                           gboolean with_rows, float *gold_probabilities)
{
    const LkLabels *labels = &gold->labels->known;
    size_t count = gold->items->batch.count;
    LkScores *scores = &output->scores;
    *scores = (LkScores){.count = count,
                         .labels = labels,
                         .probabilities = with_rows ? g_new0(float, count * labels->count) : NULL,
                         .decisions = g_new(int32_t, count),
                         .confidences = g_new0(float, count)};
    for (size_t i = 0; i < count; i++) {
        size_t label = (size_t)gold->items->labels[i];
        scores->decisions[i] = LK_NO_LABEL;
        if (label >= labels->count || (!are_right && (i % 2 || labels->count == 1)))
            continue;
        size_t answer = are_right ? label : (label + 1) % labels->count;
        scores->decisions[i] = (int32_t)answer;
        scores->confidences[i] = are_right ? 1 : 0.6F;
        gold_probabilities[i] = are_right ? 1 : 1 - scores->confidences[i];
        if (!with_rows)
            continue;
        lk_scores_row(scores, i)[label] = gold_probabilities[i];
        lk_scores_row(scores, i)[answer] = scores->confidences[i];
    }
}

static json_t *report_on_made_up(const LkJudge *judge, const LkGold *gold, gboolean are_right,
                                 GError **error)
{
    g_auto(LkOutput) output = {0};
    g_autofree float *probabilities = g_new0(float, gold->items->batch.count);
    make_up_scores(&output, gold, are_right, judge->reads_rows, probabilities);
    LkGold scored = *gold;
    scored.probabilities = probabilities;
    g_auto(LkOutcome) outcome = lk_outcome_make(&scored, &output.scores);
    return lk_judge_report(judge, &outcome, error);
}

static json_t *metrics_of(const json_t *reports, size_t index)
{
    return json_object_get(json_array_get(reports, index), "metrics");
}

/* A metric's score stands in a row under its name, so it cannot take one of the row's own. */
static gboolean is_key_of_a_row(const char *name)
{
    return g_strv_contains(LK_CHOICES("name", "plugin", "setting", "setting_number", "run", "items",
                                      "folds", "rank", "p_value", "validation", "train_seconds",
                                      "items_per_second", "model_bytes", "evaluators", "training",
                                      "unaffected_by", "changes", "seeds", "data_set"),
                           name);
}

/* Sets `*index` to the first evaluator that reports NAME or SECTION.NAME. */
static gboolean find_reporter(LkJudge *judge, const json_t *reports, size_t *index,
                              const LkGraph *graph, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    lk_add_standard_names(builder);
    for (*index = 0; *index < judge->evaluators->len; ++*index) {
        const LkStep *evaluator = judge->evaluators->pdata[*index];
        const char *key;
        const json_t *value;
        json_object_foreach (metrics_of(reports, *index), key, value) {
            g_autofree char *full_name = g_strconcat(evaluator->node->name, ".", key, NULL);
            const char *name = is_key_of_a_row(key) ? full_name : key;
            if (g_str_equal(judge->metric, name) || g_str_equal(judge->metric, full_name)) {
                const char *own_key = judge->metric + strlen(judge->metric) - strlen(key);
                judge->reported = (LkReportedMetric){judge->session, evaluator, own_key};
                return TRUE;
            }
            if (!lk_standard_metric(name))
                g_strv_builder_add(builder, name);
        }
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *suggestion = lk_suggest(judge->metric, (const char *const *)names);
    g_autofree char *list = g_strjoinv(", ", names);
    g_autoptr(GPtrArray) problems = lk_problems_new();
    lk_problem(problems, lk_config_section(graph->config, "pipeline"), "metric",
               "no [evaluator] of this config reports '%s' for this data%s%s", judge->metric,
               *suggestion ? suggestion : "; there are ", *suggestion ? "" : list);
    return lk_problems_check(problems, error);
}

/* A loss is lower for right answers than for wrong ones. */
static gboolean find_reported_metric(LkJudge *judge, const LkGraph *graph, const LkGold *gold,
                                     GError **error)
{
    size_t index;
    g_autoptr(json_t) right = report_on_made_up(judge, gold, TRUE, error);
    g_autoptr(json_t) wrong = right ? report_on_made_up(judge, gold, FALSE, error) : NULL;
    if (!wrong)
        return FALSE;
    g_autoptr(json_t) either = json_deep_copy(right);
    for (size_t i = 0; i < json_array_size(either); i++)
        json_object_update_missing(metrics_of(either, i), metrics_of(wrong, i));
    if (!find_reporter(judge, either, &index, graph, error))
        return FALSE;
    const json_t *best = json_object_get(metrics_of(right, index), judge->reported.key);
    const json_t *worst = json_object_get(metrics_of(wrong, index), judge->reported.key);
    judge->lowest_is_best =
        json_is_number(worst) && json_number_value(best) < json_number_value(worst);
    return TRUE;
}

/* ---- Judges ---- */

void lk_judge_free(LkJudge *judge)
{
    g_ptr_array_unref(judge->evaluators);
    g_free(judge);
}

gboolean lk_evaluators_read_rows(const LkGraph *graph)
{
    for (guint i = 0; i < graph->evaluators->len; i++)
        if (!(((const LkNode *)graph->evaluators->pdata[i])->plugin->flags & LK_SKIPS_SCORE_ROWS))
            return TRUE;
    return FALSE;
}

gboolean lk_any_evaluator_has(const LkGraph *graph, LkPluginFlags flag)
{
    for (guint i = 0; i < graph->evaluators->len; i++)
        if (((const LkNode *)graph->evaluators->pdata[i])->plugin->flags & flag)
            return TRUE;
    return FALSE;
}

static void hint_at_sets(const LkGraph *graph, const LkLabelTable *labels, LkSession *session)
{
    if (lk_any_evaluator_has(graph, LK_READS_LABEL_SETS))
        return;
    for (size_t label = 0; label < labels->all.count; label++) {
        if (!lk_is_list_of_labels(labels->all.names[label], labels))
            continue;
        lk_session_warn(session,
                        "'%s' is a list of other labels, but is scored as a label of its own; to "
                        "score sets, add --set evaluator.sets.plugin=multi-label --set "
                        "pipeline.metric=multilabel_macro_f1",
                        labels->all.names[label]);
        return;
    }
}

LkJudge *lk_judge_new(const LkGraph *graph, const LkGold *gold, gboolean has_all_labels,
                      LkSession *session, GError **error)
{
    const LkStandardMetric *standard = lk_standard_metric(graph->metric);
    g_autoptr(LkJudge) judge = g_new(LkJudge, 1);
    *judge = (LkJudge){.session = session,
                       .evaluators = g_ptr_array_new_with_free_func((GDestroyNotify)lk_step_free),
                       .metric = standard ? standard->name : graph->metric,
                       .standard = standard,
                       .reads_rows = lk_evaluators_read_rows(graph),
                       .lowest_is_best = standard && !standard->of_label};
    for (guint i = 0; i < graph->evaluators->len; i++) {
        LkStep *step =
            lk_step_new(graph->evaluators->pdata[i], &gold->labels->known, gold->items->batch.unit);
        g_ptr_array_add(judge->evaluators, step);
        step->shape.scored_labels = has_all_labels ? &gold->labels->all : NULL;
        if (!lk_step_take_shape(step, error) || !lk_step_load(step, session, error))
            return NULL;
    }
    if (!standard && !find_reported_metric(judge, graph, gold, error))
        return NULL;
    hint_at_sets(graph, gold->labels, session);
    if (graph->direction != LK_DIRECTION_AUTO)
        judge->lowest_is_best = graph->direction == LK_MINIMIZE;
    return g_steal_pointer(&judge);
}

gboolean lk_judge_takes_predictions(const LkJudge *judge, GError **error)
{
    return !judge->standard || judge->standard->of_label ||
           lk_fail(error, LK_ERROR_CONFIG,
                   "a file of predictions cannot be ranked by %s, which needs every label's "
                   "probability",
                   judge->metric);
}
