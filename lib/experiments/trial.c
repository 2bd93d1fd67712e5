#include "trial.h"

#include "bootstrap.h"
#include "evaluation.h"
#include "lib/training/apply.h"
#include "lib/training/fit.h"
#include "results.h"

#include <stdatomic.h>

/* What one node cost, summed over the folds of a holdout. */
typedef struct {
    double train_seconds, predict_seconds, bytes;
    json_t *training;
} Costs;

/* One holdout of one setting, with what its folds have given so far, per node. */
typedef struct {
    const LkHoldout *holdout;
    LkOutput *scores;
    Costs *costs;
} Round;

typedef struct {
    const LkSetting *setting;
    GPtrArray *nodes;
    Round choosing, test; /* either may lack a holdout */
    pthread_mutex_t lock;
    atomic_size_t folds_left;
    json_t *record;
    GArray *lineage; /* a number for each job of its first fold, inputs first */
} Trial;

typedef struct {
    Trial *trial;
    Round *round;
    size_t fold;
    GPtrArray *jobs; /* held from the start, so that work which later folds share is kept */
} Fold;

typedef struct {
    LkExperiment *experiment;
    const LkFolder *folder;
    GPtrArray *trials;
    GArray *folds;
    atomic_size_t folds_done;
    GHashTable *readers; /* how many unfinished folds train on each set */
    pthread_mutex_t lock;
} Schedule;

/* ---- Planning ---- */

static void clear_round(Round *round, size_t node_count)
{
    for (size_t i = 0; round->scores && i < node_count; i++) {
        lk_output_clear(&round->scores[i]);
        json_decref(round->costs[i].training);
    }
    g_clear_pointer(&round->scores, g_free);
    g_clear_pointer(&round->costs, g_free);
}

static void free_trial(void *data)
{
    Trial *trial = data;
    clear_round(&trial->choosing, trial->nodes->len);
    clear_round(&trial->test, trial->nodes->len);
    g_ptr_array_unref(trial->nodes);
    json_decref(trial->record);
    g_array_unref(trial->lineage);
    g_free(trial);
}

static void clear_fold(void *data)
{
    g_clear_pointer(&((Fold *)data)->jobs, g_ptr_array_unref);
}

static int add_readers(Schedule *schedule, const LkSet *set, int change)
{
    pthread_mutex_lock(&schedule->lock);
    int readers = GPOINTER_TO_INT(g_hash_table_lookup(schedule->readers, set)) + change;
    g_hash_table_insert(schedule->readers, (void *)set, GINT_TO_POINTER(readers));
    pthread_mutex_unlock(&schedule->lock);
    return readers;
}

static void plan_round(Schedule *schedule, Trial *trial, Round *round)
{
    if (!round->holdout)
        return;
    round->scores = g_new0(LkOutput, trial->nodes->len);
    round->costs = g_new0(Costs, trial->nodes->len);
    for (size_t i = 0; i < round->holdout->fold_count; i++) {
        Fold fold = {.trial = trial,
                     .round = round,
                     .fold = i,
                     .jobs = lk_experiment_plan(schedule->experiment, trial->setting, trial->nodes,
                                                round->holdout->trains[i])};
        g_array_append_val(schedule->folds, fold);
        trial->folds_left++;
        add_readers(schedule, round->holdout->trains[i], 1);
    }
}

static void plan_trial(Schedule *schedule, const LkSetting *setting, gboolean output_only)
{
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){.setting = setting,
                     .nodes = g_ptr_array_new(),
                     .choosing = {.holdout = setting->choosing},
                     .test = {.holdout = setting->test},
                     .lineage = g_array_new(FALSE, FALSE, sizeof(guint)),
                     .lock = PTHREAD_MUTEX_INITIALIZER};
    g_ptr_array_add(schedule->trials, trial);
    if (output_only)
        g_ptr_array_add(trial->nodes, setting->graph->output);
    else
        g_ptr_array_extend(trial->nodes, setting->graph->scored, NULL, NULL);

    plan_round(schedule, trial, &trial->choosing);
    plan_round(schedule, trial, &trial->test);
}

static int by_lineage(const void *left, const void *right)
{
    const GArray *first = ((const Fold *)left)->trial->lineage;
    const GArray *second = ((const Fold *)right)->trial->lineage;
    for (guint i = 0; i < MIN(first->len, second->len); i++)
        if (g_array_index(first, guint, i) != g_array_index(second, guint, i))
            return g_array_index(first, guint, i) < g_array_index(second, guint, i) ? -1 : 1;
    return (int)first->len - (int)second->len;
}

/* A job's features stay in memory until its last fold ends, so settings that share their first
 * steps run together, whatever the order of the keys in [sweep]. The sort is stable. */
static void order_folds(GArray *folds)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < folds->len; i++) {
        const Fold *fold = &g_array_index(folds, Fold, i);
        if (fold->trial->lineage->len > 0)
            continue;
        g_autoptr(GPtrArray) closure = lk_jobs_closure(fold->jobs);
        for (guint j = 0; j < closure->len; j++) {
            guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, closure->pdata[j]));
            if (number == 0) {
                number = g_hash_table_size(numbers) + 1;
                g_hash_table_insert(numbers, closure->pdata[j], GUINT_TO_POINTER(number));
            }
            g_array_append_val(fold->trial->lineage, number);
        }
    }
    g_array_sort(folds, by_lineage);
}

/* ---- A finished setting ---- */

static LkEvaluation describe_evaluation(const LkSetting *setting, const LkHoldout *holdout)
{
    return (LkEvaluation){.judge = setting->judge,
                          .gold = lk_setting_gold(setting, holdout),
                          .fold_count = holdout->fold_count,
                          .folds = holdout->folds};
}

static void add_costs(json_t *row, const Costs *costs, const LkHoldout *holdout)
{
    double folds = (double)holdout->fold_count;
    double items = (double)holdout->scored->items.batch.count;
    json_object_set_new(row, "train_seconds", json_real(costs->train_seconds / folds));
    json_object_set_new(row, "items_per_second", lk_json_real(items / costs->predict_seconds));
    json_object_set_new(row, "model_bytes", json_integer((json_int_t)(costs->bytes / folds)));
    json_object_set(row, "training", costs->training);
}

static json_t *start_row(const LkSetting *setting, const LkSection *section)
{
    return json_pack("{ss sn sO so*}", "name", section->name, "plugin", "setting", setting->values,
                     "unaffected_by",
                     lk_setting_is_swept(setting) ? lk_setting_keys_not_affecting(setting, section)
                                                  : NULL);
}

static gboolean add_predictions_row(const Schedule *schedule, Trial *trial,
                                    const LkPredictionsSection *own, GError **error)
{
    const LkSetting *setting = trial->setting;
    const LkHoldout *holdout = lk_setting_reported(setting);
    LkEvaluation evaluation = describe_evaluation(setting, holdout);
    g_autoptr(json_t) row = start_row(setting, own->section);
    g_autoptr(json_t) resamples = NULL;
    g_auto(LkOutput) output = {0};
    if (!lk_evaluation_run_on_predictions(&evaluation, own->predictions, &output, row, &resamples,
                                          error))
        return FALSE;
    lk_record_add_row(trial->record, row, resamples, FALSE);
    return !schedule->folder ||
           lk_folder_keep_predictions(schedule->folder, setting, own->section->name, holdout,
                                      &output.scores, error);
}

static gboolean add_row(const Schedule *schedule, Trial *trial, const Round *reported, size_t index,
                        GError **error)
{
    const LkSetting *setting = trial->setting;
    const LkNode *node = trial->nodes->pdata[index];
    const LkScores *scores = &reported->scores[index].scores;
    g_autoptr(json_t) row = start_row(setting, node->section);
    json_object_set_new(row, "plugin", json_string(node->plugin->name));
    g_autoptr(json_t) resamples = NULL;
    LkEvaluation evaluation = describe_evaluation(setting, reported->holdout);
    if (!lk_evaluation_run(&evaluation, scores, row, &resamples, error))
        return FALSE;
    add_costs(row, &reported->costs[index], reported->holdout);

    if (trial->choosing.holdout && reported != &trial->choosing) {
        json_t *validation = json_object();
        json_object_set_new(row, "validation", validation);
        evaluation = describe_evaluation(setting, trial->choosing.holdout);
        if (!lk_evaluation_run(&evaluation, &trial->choosing.scores[index].scores, validation, NULL,
                               error))
            return FALSE;
    }
    lk_record_add_row(trial->record, row, resamples,
                      !setting->graph->output_name || node == setting->graph->output);
    return !schedule->folder || lk_folder_keep_predictions(schedule->folder, setting, node->name,
                                                           reported->holdout, scores, error);
}

static gboolean finish_trial(const Schedule *schedule, Trial *trial, GError **error)
{
    const Round *reported = trial->test.holdout ? &trial->test : &trial->choosing;
    const LkCorpus *corpus = trial->setting->corpus;
    /* A data set is the same one however it is split. */
    const LkSet *whole =
        g_str_equal(reported->holdout->name, "split") ? corpus->train : reported->holdout->scored;
    trial->record = lk_record_new(&(LkRecordHeading){
        .setting = trial->setting->number,
        .metric = trial->setting->judge->metric,
        .lowest_is_best = trial->setting->judge->lowest_is_best,
        .data_summary = trial->setting->data_summary,
        .items = lk_items_identity(&whole->items, &corpus->labels->all, NULL),
        .scored_on = reported->holdout->name,
        .chosen_on = trial->choosing.holdout ? trial->choosing.holdout->name : NULL,
    });
    for (guint i = 0; i < trial->nodes->len; i++)
        if (!add_row(schedule, trial, reported, i, error))
            return FALSE;
    for (guint i = 0; i < trial->setting->predictions_sections->len; i++) {
        const LkPredictionsSection *own = trial->setting->predictions_sections->pdata[i];
        if (own->predictions && !add_predictions_row(schedule, trial, own, error))
            return FALSE;
    }
    clear_round(&trial->choosing, trial->nodes->len);
    clear_round(&trial->test, trial->nodes->len);
    json_object_set_new(trial->record, "warnings",
                        lk_session_warnings(schedule->experiment->session));
    return !schedule->folder || lk_folder_keep_record(schedule->folder, trial->record, error);
}

/* ---- One fold ---- */

/* What the step's arrays add to a model's file, which stores equal ones once. */
static double measure_new_arrays(const LkStep *step, GPtrArray *stored)
{
    size_t size = 0;
    for (guint i = 0; i < step->arrays->len; i++) {
        GBytes *bytes = ((const LkArray *)step->arrays->pdata[i])->bytes;
        if (!g_ptr_array_find_with_equal_func(stored, bytes, g_bytes_equal, NULL)) {
            g_ptr_array_add(stored, bytes);
            size += g_bytes_get_size(bytes);
        }
    }
    return (double)size;
}

static void count_costs(const Fold *fold, LkJob *job, Costs *costs)
{
    const LkHoldout *holdout = fold->round->holdout;
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, job);
    g_autoptr(GPtrArray) closure = lk_jobs_closure(one);
    g_autoptr(GPtrArray) stored = g_ptr_array_new();
    g_autoptr(json_t) training = json_array();
    for (guint i = 0; i < closure->len; i++) {
        LkJob *needed = closure->pdata[i];
        for (const LkStep *step = needed->step; step; step = step->base)
            costs->bytes += measure_new_arrays(step, stored);
        costs->train_seconds += needed->fit_seconds;
        if (holdout->trains[fold->fold])
            costs->train_seconds += lk_job_time_on(needed, holdout->trains[fold->fold]).seconds;
        costs->predict_seconds +=
            lk_job_time_on(needed, holdout->held_out[fold->fold]).core_seconds;
        if (!lk_report_is_empty(needed->report))
            json_array_append_new(training, json_deep_copy(needed->report->json));
    }
    if (fold->fold == 0)
        costs->training = g_steal_pointer(&training);
}

static gboolean score_node(const Fold *fold, size_t index, GError **error)
{
    const LkHoldout *holdout = fold->round->holdout;
    LkJob *job = fold->jobs->pdata[index];
    const LkCached *cached =
        lk_job_apply(job, holdout->held_out[fold->fold], LK_FOR_SCORING, error);
    if (!cached)
        return FALSE;
    LkOutput *all = &fold->round->scores[index];
    pthread_mutex_lock(&fold->trial->lock);
    lk_output_reset_scores(all, holdout->scored->items.batch.count, job->step->labels);
    lk_scores_scatter(&all->scores, holdout->folds, fold->fold, &cached->outputs->scores);
    count_costs(fold, job, &fold->round->costs[index]);
    pthread_mutex_unlock(&fold->trial->lock);
    return TRUE;
}

/* A step that learns nothing outlives the folds, and would keep its output for each of them. */
static void release_fold(Schedule *schedule, Fold *fold)
{
    const LkHoldout *holdout = fold->round->holdout;
    if (add_readers(schedule, holdout->trains[fold->fold], -1) == 0 && holdout->folds) {
        lk_jobs_forget(fold->jobs, holdout->trains[fold->fold]);
        lk_jobs_forget(fold->jobs, holdout->held_out[fold->fold]);
    }
    clear_fold(fold);
}

static gboolean run_fold(void *data, size_t index, G_GNUC_UNUSED unsigned thread, GError **error)
{
    Schedule *schedule = data;
    Fold *fold = &g_array_index(schedule->folds, Fold, index);
    if (!lk_jobs_fit(fold->jobs, error))
        return FALSE;
    for (guint i = 0; i < fold->jobs->len; i++)
        if (!score_node(fold, i, error))
            return FALSE;
    release_fold(schedule, fold);

    size_t done = ++schedule->folds_done;
    g_autofree char *note = g_strdup_printf("%zu of %u fits", done, schedule->folds->len);
    if (schedule->folds->len > 1)
        lk_session_progress(schedule->experiment->session, "run",
                            (double)done / schedule->folds->len, note);

    return --fold->trial->folds_left > 0 || finish_trial(schedule, fold->trial, error);
}

static gboolean run_or_name_setting(void *data, size_t index, unsigned thread, GError **error)
{
    if (run_fold(data, index, thread, error))
        return TRUE;
    const Fold *fold = &g_array_index(((Schedule *)data)->folds, Fold, index);
    const json_t *values = fold->trial->setting->values;
    g_autofree char *setting = lk_json_dump(values);
    if (lk_setting_is_swept(fold->trial->setting))
        g_prefix_error(error, "in the setting %s: ", setting);
    return FALSE;
}

json_t *lk_run_trials(LkExperiment *experiment, const GPtrArray *settings, const LkFolder *folder,
                      gboolean output_only, GError **error)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new_with_free_func(free_trial);
    g_autoptr(GArray) folds = g_array_new(FALSE, FALSE, sizeof(Fold));
    g_array_set_clear_func(folds, clear_fold);
    g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL);
    Schedule schedule = {.experiment = experiment,
                         .folder = folder,
                         .trials = trials,
                         .folds = folds,
                         .readers = readers,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
    for (guint i = 0; i < settings->len; i++)
        plan_trial(&schedule, settings->pdata[i], output_only);
    order_folds(folds);
    if (!lk_workers_try(experiment->session->workers, folds->len, run_or_name_setting, &schedule,
                        error))
        return NULL;

    json_t *records = json_array();
    for (guint i = 0; i < trials->len; i++)
        json_array_append(records, ((const Trial *)trials->pdata[i])->record);
    return records;
}
