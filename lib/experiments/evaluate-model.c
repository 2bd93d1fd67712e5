/* Scores saved models, and files of predictions, on labelled data. */
#include "changes.h"
#include "core/base/names.h"
#include "core/base/sized.h"
#include "core/pipeline/answers.h"
#include "core/pipeline/saved-model.h"
#include "core/plugin/loader.h"
#include "evaluation.h"
#include "lib/languages/labels.h"
#include "lib/training/corpus.h"
#include "results.h"

LkConfig *lk_config_read_default_evaluators(GError **error)
{
    g_autofree char *path = lk_installed_path("evaluators.ini");
    return lk_config_read(path, error);
}

typedef struct {
    LkScores *all; /* without rows, unless an evaluator reads them */
    const LkText *texts;
    const int32_t *gold_labels;
    float *gold_probabilities;
    const int32_t *map; /* from the model's labels to those of `all` */
    const LkRequest *request;
    _Atomic uint64_t nanoseconds;
} Collection;

/* The model's own label for a decision: the likeliest of those that merged into it. */
static int32_t own_label(const LkScores *scores, size_t item, const int32_t *map, int32_t decision)
{
    int32_t best = scores->decisions[item];
    if (map[best] == decision)
        return best;
    const float *row = lk_scores_row(scores, item);
    for (int32_t label = 0; (size_t)label < scores->labels->count; label++)
        if (map[label] == decision && (map[best] != decision || row[label] > row[best]))
            best = label;
    return best;
}

static void collect(void *data, size_t first, const LkScores *scores)
{
    const Collection *collection = data;
    const LkScores *all = collection->all;
    size_t width = all->labels->count;
    g_autofree float *spare_row = g_new(float, width);
    for (size_t i = 0, item = first; i < scores->count; i++, item++) {
        float *row = all->probabilities ? lk_scores_row(all, item) : spare_row;
        LkScores own = lk_scores_slice(scores, i, 1);
        LkScores mapped = {1,   all->labels, row, all->decisions + item, all->confidences + item,
                           NULL};
        lk_scores_map(&mapped, 0, &own, collection->map);
        int32_t decision = all->decisions[item];
        if (decision != LK_NO_LABEL &&
            !lk_request_accepts(collection->request,
                                own_label(scores, i, collection->map, decision),
                                all->confidences[item], collection->texts[item])) {
            memset(row, 0, width * sizeof *row);
            all->decisions[item] = LK_NO_LABEL;
            all->confidences[item] = 0;
        }
        size_t gold = (size_t)collection->gold_labels[item];
        collection->gold_probabilities[item] = gold < width ? row[gold] : 0;
    }
}

/* Closes the table on the model's labels, in the data's codes for the languages that both have,
 * and returns each one's index. */
static int32_t *take_model_labels(LkLabelTable *table, const LkLabels *own, const LkLabels *present)
{
    g_autofree int32_t *map = lk_languages_map_model(own, present);
    g_autofree const char **names = g_new(const char *, own->count);
    for (size_t i = 0; i < own->count; i++)
        names[i] = map[i] == LK_NO_LABEL || map[i] == lk_labels_find(present, own->names[i])
                       ? lk_languages_name_beside(own, i, present)
                       : present->names[map[i]];
    LkLabels renamed = {own->count, names};
    g_free(lk_label_table_map(table, &renamed));
    lk_label_table_close(table);
    return lk_label_table_map(table, &renamed);
}

/* The data under the table's labels, followed by those that it lacks. */
static LkSet *relabel(LkData *data, LkLabelTable *table)
{
    LkLabels present = lk_data_labels(data);
    g_autofree int32_t *map = lk_label_table_map(table, &present);
    lk_label_table_add(table, LK_UNDETERMINED);
    LkItems items = lk_data_items(data);
    LkSet *set = lk_set_new(items.batch.unit);
    lk_set_take(set, &items, &(LkSelection){.label_map = map});
    return set;
}

typedef struct {
    LkSession *session;
    const LkGraph *graph;
    LkData *data;
    json_t *record;
    const char *first_name;
    int32_t *first_answers; /* with which each later row's are compared */
} Comparison;

/* Each item's answer as one of the data's own labels, or LK_NO_LABEL. */
static int32_t *answers_in_data_labels(LkData *data, const LkGold *gold, const LkScores *scores)
{
    const int32_t *own_labels = lk_data_items(data).labels;
    g_autofree int32_t *numbers = g_new0(int32_t, gold->labels->all.count);
    for (size_t i = 0; i < scores->count; i++)
        numbers[gold->items->labels[i]] = own_labels[i] + 1;
    g_auto(LkOutcome) outcome = lk_outcome_make(gold, scores);
    int32_t *answers = g_new(int32_t, scores->count);
    for (size_t i = 0; i < scores->count; i++)
        answers[i] = numbers[outcome.predicted[i]] - 1;
    return answers;
}

static void add_row(Comparison *comparison, json_t *row, json_t *resamples, const LkGold *gold,
                    const LkScores *scores)
{
    /* The rows pair up, however each model spells the labels. */
    json_object_set_new(resamples, "items", json_null());
    lk_record_add_row(comparison->record, row, resamples, FALSE);
    g_autofree int32_t *answers = answers_in_data_labels(comparison->data, gold, scores);
    if (comparison->first_answers) {
        json_object_set_new(row, "changes",
                            lk_changes_new(comparison->data, comparison->first_name,
                                           comparison->first_answers, answers));
    } else {
        comparison->first_name = json_string_value(json_object_get(row, "name"));
        comparison->first_answers = g_steal_pointer(&answers);
    }
}

static gboolean score_model(Comparison *comparison, const LkComparedModel *compared,
                            const int32_t *map, const LkEvaluation *evaluation, GError **error)
{
    LkModel *model = compared->model;
    const LkRequest *request = &compared->request;
    const LkBatch *batch = &evaluation->gold.items->batch;
    const LkJudge *judge = evaluation->judge;
    const LkLabels *labels = &evaluation->gold.labels->known;
    size_t cells = judge->reads_rows ? batch->count * labels->count : 0;
    g_auto(LkOutput) output = {.scores = {.count = batch->count,
                                          .labels = labels,
                                          .probabilities = g_new(float, cells),
                                          .decisions = g_new(int32_t, batch->count),
                                          .confidences = g_new(float, batch->count)}};
    g_autofree float *gold_probabilities = g_new(float, batch->count);
    LkEvaluation scored = *evaluation;
    scored.gold.probabilities = gold_probabilities;
    unsigned threads = request->threads ? request->threads : judge->session->host.threads;
    Collection collection = {.all = &output.scores,
                             .texts = batch->texts,
                             .gold_labels = scored.gold.items->labels,
                             .gold_probabilities = gold_probabilities,
                             .map = map,
                             .request = request};
    LkQuery query = {.label_weights = request->label_weights,
                     .keeps_prior = request->keeps_prior,
                     .core_nanoseconds = &collection.nanoseconds,
                     .session = judge->session};
    if (!lk_model_score(model, batch, &query, threads, collect, &collection, error))
        return FALSE;

    const LkNode *node = model->graph->output;
    g_autoptr(json_t) row = json_pack("{so ss s{}}", "name",
                                      lk_json_string(compared->name ? compared->name : node->name),
                                      "plugin", node->plugin->name, "setting");
    g_autoptr(json_t) resamples = NULL;
    if (!lk_evaluation_run(&scored, &output.scores, row, &resamples, error))
        return FALSE;
    json_object_update_new(
        row, json_pack("{sn so sI s[]}", "train_seconds", "items_per_second",
                       lk_json_real(1e9 * (double)batch->count / (double)collection.nanoseconds),
                       "model_bytes", (json_int_t)g_bytes_get_size(model->bytes), "training"));
    add_row(comparison, row, resamples, &scored.gold, &output.scores);
    return TRUE;
}

static void apply_thresholds(LkSession *session, const char *name, LkPredictions *predictions,
                             const LkComparedModel *compared, const LkGold *gold)
{
    const LkRequest *request = &compared->request;
    g_autoptr(GPtrArray) unknown = g_ptr_array_new_with_free_func(g_free);
    lk_predictions_drop_unsure(predictions, request, &gold->items->batch, &gold->labels->all,
                               unknown);
    g_autofree char *list = lk_list_some_labels(unknown);
    if (unknown->len && !compared->model)
        lk_session_warn(session, "neither %s nor the data has these thresholds' labels: %s", name,
                        list);
    if (!predictions->has_confidences &&
        (request->min_confidence > 0 || request->least_confidences))
        lk_session_warn(session, "%s has no confidences, so no threshold applies to it", name);
}

/* `name` is "FILE" or "FILE:COLUMN". */
static gboolean score_predictions(Comparison *comparison, const char *name,
                                  const LkComparedModel *compared, const LkEvaluation *evaluation,
                                  LkLabelTable *labels, GError **error)
{
    if (!lk_judge_takes_predictions(evaluation->judge, error))
        return FALSE;
    const char *colon = g_file_test(name, G_FILE_TEST_EXISTS) ? NULL : strrchr(name, ':');
    g_autofree char *path = colon ? g_strndup(name, colon - name) : g_strdup(name);
    LkReadOptions options = {.label_column = colon ? colon + 1 : NULL,
                             .warn = lk_session_pass_warning,
                             .warn_data = comparison->session};
    g_autoptr(LkPredictions) predictions =
        lk_predictions_read(path, &options, evaluation->gold.items, labels, error);
    if (!predictions)
        return FALSE;
    apply_thresholds(comparison->session, name, predictions, compared, &evaluation->gold);
    g_autoptr(json_t) row =
        json_pack("{so sn s{}}", "name", lk_json_string(name), "plugin", "setting");
    g_autoptr(json_t) resamples = NULL;
    g_auto(LkOutput) output = {0};
    if (!lk_evaluation_run_on_predictions(evaluation, predictions, &output, row, &resamples, error))
        return FALSE;
    add_row(comparison, row, resamples, &evaluation->gold, &output.scores);
    return TRUE;
}

static gboolean check_sizes(const LkSet *set, const LkModel *model, GError **error)
{
    g_autoptr(LkLabelTable) distinct = lk_label_table_new();
    if (model)
        g_free(lk_label_table_map(distinct, &model->labels));
    if (model && distinct->all.count != model->labels.count)
        return lk_fail(error, LK_ERROR_MODEL, "the model has labels that differ only in case");
    return set->items.batch.count > 0 || lk_fail(error, LK_ERROR_DATA, "the data has no items");
}

static gboolean check_memory(const LkGraph *graph, const LkSet *set, const LkLabelTable *labels,
                             GError **error)
{
    double cells = (double)set->items.batch.count * (double)labels->known.count;
    return !lk_evaluators_read_rows(graph) ||
           lk_check_memory(cells * sizeof(float), "score the data in parts", error);
}

/* Each model has a table of labels of its own, which any files of predictions share. */
static gboolean score_systems(Comparison *comparison, const LkComparedModel *compared,
                              const char *const *predictions, GError **error)
{
    LkModel *model = compared->model;
    g_autoptr(LkLabelTable) labels = lk_label_table_new();
    LkLabels present = lk_data_labels(comparison->data);
    g_autofree int32_t *map =
        take_model_labels(labels, model ? &model->labels : &present, &present);
    g_autoptr(LkSet) set = relabel(comparison->data, labels);
    if (!check_sizes(set, model, error) || !check_memory(comparison->graph, set, labels, error))
        return FALSE;
    g_autoptr(GStringChunk) clean_text = g_string_chunk_new(1 << 16);
    lk_set_clean(set, clean_text);
    g_autofree char *subject =
        compared->name ? g_strdup_printf("for %s, the data", compared->name) : g_strdup("the data");
    lk_warn_of_unknown_labels(comparison->session, labels, &set->items, subject);

    /* A model may know many more labels than the data has, so only the gold ones are averaged. */
    LkGold gold = {.labels = labels, .items = &set->items};
    g_autoptr(LkJudge) judge =
        lk_judge_new(comparison->graph, &gold, TRUE, comparison->session, error);
    if (!judge)
        return FALSE;
    LkEvaluation evaluation = {.judge = judge, .gold = gold, .fold_count = 1};
    if (!comparison->record)
        comparison->record =
            lk_record_new(&(LkRecordHeading){.setting = 1,
                                             .metric = judge->metric,
                                             .lowest_is_best = judge->lowest_is_best,
                                             .scored_on = "test"});
    if (model && !score_model(comparison, compared, map, &evaluation, error))
        return FALSE;
    for (; predictions && *predictions; predictions++)
        if (!score_predictions(comparison, *predictions, compared, &evaluation, labels, error))
            return FALSE;
    return TRUE;
}

#undef lk_compare_models
char *lk_compare_models(const LkComparedModel *models, size_t count, size_t size,
                        const char *const *predictions, LkData *data, const LkConfig *evaluators,
                        const LkHost *host, GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    g_autoptr(GPtrArray) problems = lk_problems_new();
    g_autoptr(LkGraph) graph = lk_graph_new(evaluators, &lk_saved_model, session, problems);
    Comparison comparison = {.session = session, .graph = graph, .data = data};
    gboolean scored = lk_problems_check(problems, error);
    for (size_t i = 0; scored && i < MAX(count, 1); i++) {
        LkComparedModel compared = {0};
        if (count)
            memcpy(&compared, (const char *)models + i * size, MIN(size, sizeof compared));
        scored = score_systems(&comparison, &compared, i + 1 < count ? NULL : predictions, error);
    }
    g_free(comparison.first_answers);
    g_autoptr(json_t) records = json_pack("[o*]", comparison.record);
    g_autoptr(json_t) warnings = lk_session_warnings(session);
    g_autoptr(json_t) results = scored ? lk_results_new(records, 1, warnings) : NULL;
    return results ? lk_json_dump(results) : NULL;
}

#undef lk_compare
char *lk_compare(LkModel *model, const char *const *predictions, LkData *data,
                 const LkConfig *evaluators, const LkRequest *request, const LkHost *host,
                 GError **error)
{
    LkComparedModel compared = {.model = model, .request = lk_request_given(request)};
    return lk_compare_models(&compared, 1, sizeof compared, predictions, data, evaluators, host,
                             error);
}

#undef lk_evaluate
char *lk_evaluate(LkModel *model, LkData *data, const LkConfig *evaluators,
                  const LkRequest *request, const LkHost *host, GError **error)
{
    return lk_compare(model, NULL, data, evaluators, request, host, error);
}
