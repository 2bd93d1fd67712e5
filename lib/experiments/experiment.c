#include "experiment.h"

#include "data-summary.h"
#include "leaks.h"
#include "lib/training/add-on.h"
#include "lib/training/base.h"
#include "lib/training/fit.h"
#include "lib/training/pack.h"
#include "lib/training/saved-models.h"
#include "lib/training/split.h"

void lk_experiment_free(LkExperiment *experiment)
{
    lk_planner_free(experiment->planner);
    g_hash_table_unref(experiment->choosing_holdouts);
    g_hash_table_unref(experiment->test_holdouts);
    g_hash_table_unref(experiment->data_summaries);
    g_hash_table_unref(experiment->predictions);
    lk_corpus_cache_free(experiment->corpora);
    g_ptr_array_unref(experiment->settings);
    g_free(experiment);
}

/* A damaged [model] file is found now, not after an hour of training. */
static gboolean load_saved_models(LkExperiment *experiment, const LkSetting *setting,
                                  GHashTable *loaded, GError **error)
{
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        if (!node->is_saved_model || !g_hash_table_add(loaded, node->values->text->str))
            continue;
        g_autoptr(LkStep) step =
            lk_step_new(node, &setting->corpus->labels->known, setting->corpus->unit);
        if (!lk_saved_model_read(experiment->planner, step, error) ||
            !lk_step_load(step, experiment->session, error))
            return FALSE;
    }
    return TRUE;
}

static uint64_t hash_choosing_data(const LkSetting *setting)
{
    const LkCorpus *corpus = setting->corpus;
    const LkSet *set = lk_setting_splits_training_data(setting) ? corpus->train : corpus->dev;
    return set ? lk_hash_sentence(&set->items.batch, 0, set->items.batch.count) : 0;
}

/* A setting with a few easy items to be scored on would beat a better one with many. */
static void warn_of_unequal_data(const LkExperiment *experiment, const LkSetting *setting)
{
    const LkSetting *first = experiment->settings->pdata[0];
    if (setting->corpus != first->corpus &&
        hash_choosing_data(setting) != hash_choosing_data(first))
        lk_session_warn(experiment->session,
                        "[sweep] changes the items that its winner is chosen on, so the settings "
                        "do not compete fairly; give them one `dev` file, without folds or split");
}

/* Leaves `choosing` NULL when the setting has no data to choose on. */
static gboolean find_choosing_holdout(LkExperiment *experiment, LkSetting *setting, GError **error)
{
    LkCorpus *corpus = setting->corpus;
    if ((setting->choosing = g_hash_table_lookup(experiment->choosing_holdouts, corpus)))
        return TRUE;
    if (lk_setting_splits_training_data(setting)) {
        if (!(setting->choosing = lk_holdout_on_training_data(corpus, error)))
            return FALSE;
    } else if (corpus->dev) {
        setting->choosing = lk_holdout_on_set("dev", corpus, corpus->dev);
    } else if (lk_setting_is_swept(setting)) {
        return lk_fail(error, LK_ERROR_CONFIG,
                       "[sweep] needs `dev` or `train` under [data] to choose its winner on");
    }
    if (setting->choosing) {
        g_hash_table_insert(experiment->choosing_holdouts, corpus, setting->choosing);
        warn_of_unequal_data(experiment, setting);
    }
    return TRUE;
}

/* A fault of the folds, the evaluators or the metric is found here, before any training. */
static gboolean prepare_scoring(LkExperiment *experiment, LkSetting *setting, GError **error)
{
    LkCorpus *corpus = setting->corpus;
    if (!find_choosing_holdout(experiment, setting, error))
        return FALSE;
    if (corpus->test && !g_hash_table_contains(experiment->test_holdouts, corpus))
        g_hash_table_insert(experiment->test_holdouts, corpus,
                            lk_holdout_on_set("test", corpus, corpus->test));
    setting->test = g_hash_table_lookup(experiment->test_holdouts, corpus);
    if (!g_hash_table_contains(experiment->data_summaries, corpus))
        g_hash_table_insert(experiment->data_summaries, corpus,
                            lk_summarize_data(setting, experiment->session));
    setting->data_summary = g_hash_table_lookup(experiment->data_summaries, corpus);
    if (!lk_setting_reported(setting))
        return TRUE;

    LkHoldout *holdouts[] = {setting->choosing, setting->test};
    for (size_t i = 0; i < G_N_ELEMENTS(holdouts); i++)
        if (holdouts[i] && lk_any_evaluator_has(setting->graph, LK_READS_UNSEEN))
            lk_holdout_find_unseen(holdouts[i], corpus);
    LkGold gold = lk_setting_gold(setting, lk_setting_reported(setting));
    gboolean has_all_labels =
        corpus->test || !lk_data_key_is_set(lk_data_key(corpus->options, "test"));
    setting->judge =
        lk_judge_new(setting->graph, &gold, has_all_labels, experiment->session, error);
    return setting->judge != NULL;
}

static gboolean read_predictions(LkExperiment *experiment, const LkSetting *setting, GError **error)
{
    const LkHoldout *holdout = lk_setting_reported(setting);
    for (guint i = 0; holdout && i < setting->predictions_sections->len; i++) {
        LkPredictionsSection *own = setting->predictions_sections->pdata[i];
        g_autofree char *key = g_strconcat(holdout->scored->id, own->values->text->str, NULL);
        if ((own->predictions = g_hash_table_lookup(experiment->predictions, key)))
            continue;
        own->reading.warn = lk_session_pass_warning;
        own->reading.warn_data = setting->judge->session;
        if (!lk_judge_takes_predictions(setting->judge, error) ||
            !(own->predictions =
                  lk_predictions_read(own->path.names[0], &own->reading, &holdout->scored->items,
                                      setting->corpus->labels, error))) {
            g_prefix_error(error, "[predictions %s] ", own->section->name);
            return FALSE;
        }
        g_hash_table_insert(experiment->predictions, g_steal_pointer(&key),
                            (void *)own->predictions);
    }
    return TRUE;
}

LkExperiment *lk_experiment_new(const LkConfig *config, LkSession *session, LkAim aim,
                                GError **error)
{
    g_autoptr(GPtrArray) problems = lk_problems_new();
    g_autoptr(LkExperiment) experiment = g_new(LkExperiment, 1);
    *experiment = (LkExperiment){
        .session = session,
        .config = config,
        .settings = lk_settings_new(config, session, aim, problems),
        .corpora = lk_corpus_cache_new(session, aim != LK_AIM_TO_TRAIN),
        .planner = lk_planner_new(session),
        .choosing_holdouts =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lk_holdout_free),
        .test_holdouts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lk_holdout_free),
        .data_summaries = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref),
        .predictions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                             (GDestroyNotify)lk_predictions_free)};
    if (!lk_problems_check(problems, error))
        return NULL;
    g_autoptr(GHashTable) loaded = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < experiment->settings->len; i++) {
        LkSetting *setting = experiment->settings->pdata[i];
        setting->corpus = lk_corpus_cache_get(experiment->corpora, setting->data_sections,
                                              (uint32_t)setting->graph->seed, error);
        if (!setting->corpus || !load_saved_models(experiment, setting, loaded, error))
            return NULL;
        lk_inherit_options(setting->corpus->base, setting->graph);
        if (setting->corpus->base)
            lk_note_unused_base(setting->corpus->base, setting->graph, problems);
        if (setting->graph->add_on && aim != LK_AIM_TO_SCORE)
            lk_note_impossible_add_on(setting->corpus, setting->graph, problems);
        lk_note_leaks(setting, aim, experiment->corpora, problems);
        if (!lk_problems_check(problems, error))
            return NULL;
        if ((aim != LK_AIM_TO_TRAIN || experiment->settings->len > 1) &&
            !prepare_scoring(experiment, setting, error))
            return NULL;
        if (aim != LK_AIM_TO_TRAIN && !read_predictions(experiment, setting, error))
            return NULL;
    }
    return g_steal_pointer(&experiment);
}

GPtrArray *lk_experiment_plan(LkExperiment *experiment, const LkSetting *setting,
                              const GPtrArray *nodes, const LkSet *train)
{
    const LkCorpus *corpus = setting->corpus;
    LkScope scope = {.graph = setting->graph,
                     .labels = corpus->labels,
                     .unit = corpus->unit,
                     .seed = corpus->seed,
                     .train = train,
                     .dev = corpus->dev,
                     .named = corpus->named,
                     .base = corpus->base};
    return lk_plan(experiment->planner, nodes, &scope);
}

LkModel *lk_experiment_fit_model(LkExperiment *experiment, const LkSetting *setting,
                                 const LkNode *node, gboolean as_add_on, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, (void *)node);
    g_autoptr(GPtrArray) jobs =
        lk_experiment_plan(experiment, setting, nodes, setting->corpus->full_train);
    if (!lk_jobs_fit(jobs, error))
        return NULL;
    return lk_pack_model(jobs->pdata[0], setting->graph, setting->corpus, as_add_on, error);
}
