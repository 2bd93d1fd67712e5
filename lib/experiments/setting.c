#include "setting.h"

#include "core/base/files.h"
#include "core/pipeline/saved-model.h"

static void free_setting(void *data)
{
    LkSetting *setting = data;
    lk_graph_free(setting->graph);
    g_ptr_array_unref(setting->data_sections);
    lk_config_free(setting->config);
    json_decref(setting->values);
    g_free(setting);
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

static void note_missing_data(const LkSetting *setting, LkAim aim, GPtrArray *problems)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    if (!has(data, "train") && needs_main_training_data(setting))
        note_data_problem(setting, "train", "is missing: it gives the files to train on", problems);
    if (aim == LK_AIM_TO_SCORE && !has(data, "test") && !has(data, "dev") && !data->folds &&
        data->split == 0 && !lk_setting_is_swept(setting))
        note_data_problem(setting, "test", "is missing: a run scores on test, dev, folds or split",
                          problems);

    for (guint i = 0; i < setting->data_sections->len; i++) {
        const LkDataSection *section = setting->data_sections->pdata[i];
        lk_note_missing_files(section->section, "train", &section->train, problems);
    }
    lk_note_missing_files(data->section, "dev", &data->dev, problems);
    lk_note_missing_files(data->section, "pool", &data->pool, problems);
    if (aim != LK_AIM_TO_TRAIN)
        lk_note_missing_files(data->section, "test", &data->test, problems);
}

static void note_faulty_nodes(const LkGraph *graph, GPtrArray *problems)
{
    gboolean all_have_plugins = TRUE;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const LkNode *node = graph->nodes->pdata[i];
        all_have_plugins &= node->plugin != NULL;
        if (node->plugin)
            lk_note_missing_files(node->section, node->is_saved_model ? "path" : NULL,
                                  &(LkList){node->values->paths->len,
                                            (const char **)node->values->paths->pdata, NULL},
                                  problems);
    }
    if (graph->scored->len == 0 && all_have_plugins && graph->config->problems->len == 0)
        lk_problem_at(problems, graph->config->origin, "there is no [classifier NAME] section");
}

GPtrArray *lk_settings_new(const LkConfig *config, const LkSession *session, LkAim aim,
                           GPtrArray *problems)
{
    g_autoptr(GArray) variants = lk_sweep_expand(config, problems);
    GPtrArray *settings = g_ptr_array_new_with_free_func(free_setting);
    for (guint i = 0; i < variants->len; i++) {
        LkVariant variant = g_array_index(variants, LkVariant, i);
        LkSetting *setting = g_new(LkSetting, 1);
        *setting = (LkSetting){.number = i + 1, .config = variant.config, .values = variant.values};
        setting->data_sections = lk_data_sections_new(variant.config, problems);
        setting->graph = lk_graph_new(variant.config, &lk_saved_model, session, problems);
        g_ptr_array_add(settings, setting);
        note_missing_data(setting, aim, problems);
        note_faulty_nodes(setting->graph, problems);
    }
    return settings;
}

gboolean lk_setting_splits_training_data(const LkSetting *setting)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    return data->folds || data->split > 0 ||
           (lk_setting_is_swept(setting) && !lk_data_key_is_set(lk_data_key(data, "dev")) &&
            lk_data_key_is_set(lk_data_key(data, "train")));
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
    g_autoptr(GPtrArray) settings =
        lk_settings_new(config, session, LK_AIM_TO_TRAIN, reported_later);
    for (guint i = 0; i < settings->len; i++) {
        g_autoptr(GPtrArray) inputs = list_paths(settings->pdata[i]);
        const char *input =
            lk_paths_covering(&(LkList){inputs->len, (const char **)inputs->pdata, NULL}, path);
        if (input)
            return lk_fail(error, LK_ERROR_CONFIG,
                           "will not write %s: the config reads %s as an input", path, input);
    }
    return TRUE;
}
