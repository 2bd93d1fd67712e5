#include "study.h"

#include "../base/files.h"
#include "../config/problems.h"
#include "../pipeline/fit.h"
#include "../pipeline/model.h"
#include "../pipeline/saved-model.h"
#include "leaks.h"

static void free_setting(void *data)
{
    LkSetting *setting = data;
    lk_graph_free(setting->graph);
    g_ptr_array_unref(setting->data_sections);
    g_free(setting);
}

void lk_study_free(LkStudy *study)
{
    lk_planner_free(study->planner);
    g_hash_table_unref(study->choosing_designs);
    g_hash_table_unref(study->test_designs);
    lk_library_free(study->library);
    g_ptr_array_unref(study->settings);
    g_ptr_array_unref(study->variants);
    g_free(study);
}

static gboolean has(const LkDataSection *section, const char *key)
{
    return lk_data_key_is_set(lk_data_key(section, key));
}

static void note_data_problem(const LkSetting *setting, const char *key, const char *message,
                              GPtrArray *problems)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    if (data->section)
        lk_problem(problems, data->section, key, "%s", message);
    else
        lk_problem_at(problems, setting->graph->config->origin, "[data] %s: %s", key, message);
}

static gboolean needs_main_training_data(const LkSetting *setting)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    gboolean needs = setting->data_sections->len == 1 || data->folds || data->split > 0;
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        needs |= node->plugin && node->plugin->fit &&
                 (!node->links.data || g_ascii_strcasecmp(node->links.data, "data") == 0);
    }
    return needs;
}

static void note_missing_data(const LkSetting *setting, LkStudyAim aim, GPtrArray *problems)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    if (!has(data, "train") && needs_main_training_data(setting))
        note_data_problem(setting, "train", "is missing: it gives the files to train on", problems);
    if (aim == LK_STUDY_TO_SCORE && !has(data, "test") && !has(data, "dev") && !data->folds &&
        data->split == 0 && !lk_setting_is_swept(setting))
        note_data_problem(setting, "test", "is missing: a run scores on test, dev, folds or split",
                          problems);

    for (guint i = 0; i < setting->data_sections->len; i++) {
        const LkDataSection *section = setting->data_sections->pdata[i];
        lk_note_missing_files(section->section, "train", &section->train, problems);
    }
    lk_note_missing_files(data->section, "dev", &data->dev, problems);
    lk_note_missing_files(data->section, "pool", &data->pool, problems);
    if (aim != LK_STUDY_TO_TRAIN)
        lk_note_missing_files(data->section, "test", &data->test, problems);
}

static void note_faulty_nodes(const LkGraph *graph, GPtrArray *problems)
{
    gboolean all_have_plugins = TRUE;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const LkNode *node = graph->nodes->pdata[i];
        all_have_plugins &= node->plugin != NULL;
        if (node->plugin)
            lk_note_missing_files(node->section, node->plugin == &lk_saved_model ? "path" : NULL,
                                  &(LkList){node->values->paths->len,
                                            (const char **)node->values->paths->pdata, NULL},
                                  problems);
    }
    if (graph->scored->len == 0 && all_have_plugins && graph->config->problems->len == 0)
        lk_problem_at(problems, graph->config->origin, "there is no [classifier NAME] section");
}

static LkStudy *open_study(const LkConfig *config, LkSession *session, LkStudyAim aim,
                           GPtrArray *problems)
{
    LkStudy *study = g_new(LkStudy, 1);
    *study = (LkStudy){
        .session = session,
        .variants = lk_sweep_expand(config, problems),
        .settings = g_ptr_array_new_with_free_func(free_setting),
        .library = lk_library_new(session, aim != LK_STUDY_TO_TRAIN),
        .planner = lk_planner_new(session),
        .choosing_designs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lk_design_free),
        .test_designs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lk_design_free)};
    for (guint i = 0; i < study->variants->len; i++) {
        const LkVariant *variant = study->variants->pdata[i];
        LkSetting *setting = g_new0(LkSetting, 1);
        setting->number = i + 1;
        setting->variant = variant;
        setting->data_sections = lk_data_sections_new(variant->config, problems);
        setting->graph = lk_graph_new(variant->config, session, problems);
        g_ptr_array_add(study->settings, setting);
        note_missing_data(setting, aim, problems);
        note_faulty_nodes(setting->graph, problems);
        if (problems->len == 0)
            lk_note_leaks(setting, aim, session, problems);
    }
    return study;
}

/* A damaged [model] file is found now, not after an hour of training. */
static gboolean load_saved_models(LkStudy *study, const LkSetting *setting, GHashTable *loaded,
                                  GError **error)
{
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        if (node->plugin != &lk_saved_model || !g_hash_table_add(loaded, node->values->text->str))
            continue;
        g_autoptr(LkStep) step =
            lk_step_new(node, &setting->corpus->labels->known, setting->corpus->unit);
        if (!lk_saved_model_read(step, error) || !lk_step_load(step, study->session, error))
            return FALSE;
    }
    return TRUE;
}

LkStudy *lk_study_new(const LkConfig *config, LkSession *session, LkStudyAim aim, GError **error)
{
    g_autoptr(GPtrArray) problems = lk_problems_new();
    g_autoptr(LkStudy) study = open_study(config, session, aim, problems);
    if (!lk_problems_check(problems, error))
        return NULL;
    g_autoptr(GHashTable) loaded = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < study->settings->len; i++) {
        LkSetting *setting = study->settings->pdata[i];
        setting->corpus = lk_library_corpus(study->library, setting->data_sections,
                                            (uint32_t)setting->graph->seed, error);
        if (!setting->corpus || !load_saved_models(study, setting, loaded, error))
            return NULL;
    }
    return g_steal_pointer(&study);
}

/* The LkOptionValues of the setting's sections; the array borrows them. */
static GPtrArray *list_values(const LkSetting *setting)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(list, setting->graph->values);
    for (guint i = 0; i < setting->data_sections->len; i++)
        if (((const LkDataSection *)setting->data_sections->pdata[i])->values)
            g_ptr_array_add(list,
                            ((const LkDataSection *)setting->data_sections->pdata[i])->values);
    for (guint i = 0; i < setting->graph->nodes->len; i++)
        if (((const LkNode *)setting->graph->nodes->pdata[i])->values)
            g_ptr_array_add(list, ((const LkNode *)setting->graph->nodes->pdata[i])->values);
    return list;
}

char *lk_setting_text(const LkSetting *setting, gboolean with_paths)
{
    g_autoptr(GPtrArray) list = list_values(setting);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++) {
        const LkOptionValues *values = list->pdata[i];
        g_string_append_printf(text, "%s%s", i ? "\n" : "",
                               (with_paths ? values->text : values->pathless_text)->str);
    }
    return g_string_free(text, FALSE);
}

/* Every file or folder that the setting names; the array borrows them. */
static GPtrArray *list_paths(const LkSetting *setting)
{
    g_autoptr(GPtrArray) list = list_values(setting);
    GPtrArray *paths = g_ptr_array_new();
    for (guint i = 0; i < list->len; i++)
        g_ptr_array_extend(paths, ((const LkOptionValues *)list->pdata[i])->paths, NULL, NULL);
    return paths;
}

gboolean lk_config_check_output(const LkConfig *config, const char *path, const LkHost *host,
                                GError **error)
{
    if (config->is_file && lk_is_same_file(path, config->origin))
        return lk_fail(error, LK_ERROR_CONFIG, "will not write over %s: it is the config", path);
    g_autoptr(LkSession) session = lk_session_new(host);
    g_autoptr(GPtrArray) reported_later = lk_problems_new();
    g_autoptr(LkStudy) study = open_study(config, session, LK_STUDY_TO_TRAIN, reported_later);
    for (guint i = 0; i < study->settings->len; i++) {
        g_autoptr(GPtrArray) inputs = list_paths(study->settings->pdata[i]);
        const char *input =
            lk_paths_covering(&(LkList){inputs->len, (const char **)inputs->pdata, NULL}, path);
        if (input)
            return lk_fail(error, LK_ERROR_CONFIG,
                           "will not write %s: the config reads %s as an input", path, input);
    }
    return TRUE;
}

GPtrArray *lk_study_plan(LkStudy *study, const LkSetting *setting, const GPtrArray *nodes,
                         const LkSet *train)
{
    const LkCorpus *corpus = setting->corpus;
    LkScope scope = {.labels = &corpus->labels->known,
                     .unit = corpus->unit,
                     .seed = corpus->seed,
                     .train = train,
                     .dev = corpus->dev,
                     .named = corpus->named};
    return lk_plan(study->planner, nodes, &scope);
}

GBytes *lk_study_fit_model(LkStudy *study, const LkSetting *setting, const LkNode *node,
                           GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, (void *)node);
    g_autoptr(GPtrArray) jobs = lk_study_plan(study, setting, nodes, setting->corpus->full_train);
    if (!lk_jobs_fit(jobs, error))
        return NULL;
    return lk_model_pack(setting->graph, ((const LkJob *)jobs->pdata[0])->step);
}
