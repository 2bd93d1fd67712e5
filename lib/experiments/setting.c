#include "setting.h"

#include "core/base/files.h"
#include "core/pipeline/model-file.h"
#include "core/pipeline/saved-model.h"

static void free_setting(void *data)
{
    LkSetting *setting = data;
    g_clear_pointer(&setting->judge, lk_judge_free);
    lk_graph_free(setting->graph);
    g_ptr_array_unref(setting->data_sections);
    g_ptr_array_unref(setting->predictions_sections);
    lk_config_free(setting->config);
    json_decref(setting->values);
    g_free(setting);
}

static void free_predictions_section(void *data)
{
    lk_option_values_free(((LkPredictionsSection *)data)->values);
    g_free(data);
}

static GPtrArray *read_predictions_sections(const LkConfig *config, LkAim aim, GPtrArray *problems)
{
#define READING(field) .name = #field, .offset = offsetof(LkPredictionsSection, reading.field)
    static const LkOption options[] = {
        {LK_FIELD(LkPredictionsSection, path), .help = "the file of predictions",
         .type = LK_OPTION_PATHS, .required = TRUE},
        {READING(format), .type = LK_OPTION_STRING},
        {READING(encoding), .type = LK_OPTION_STRING},
        {READING(text_column), .type = LK_OPTION_STRING},
        {READING(label_column), .type = LK_OPTION_STRING},
        {0},
    };
    GPtrArray *sections = g_ptr_array_new_with_free_func(free_predictions_section);
    for (guint i = 0; i < config->sections->len; i++) {
        const LkSection *section = config->sections->pdata[i];
        if (!g_str_equal(section->kind, "predictions"))
            continue;
        LkPredictionsSection *own = g_new0(LkPredictionsSection, 1);
        g_ptr_array_add(sections, own);
        own->section = section;
        own->values =
            lk_options_read(config, section, (LkOptionTarget[]){{options, own}, {0}}, problems);
        if (own->path.count > 1)
            lk_problem(problems, section, "path", "takes one file");
        if (aim != LK_AIM_TO_TRAIN)
            lk_note_missing_files(section, "path", &own->path, problems);
    }
    return sections;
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

static gboolean needs_main_training_data(const LkSetting *setting, LkAim aim)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    /* Where nothing learns, the scored data can give the labels. */
    gboolean has_base = lk_section_entry(data->section, "base") != NULL;
    gboolean has_labels = has_base || setting->data_sections->len > 1 ||
                          (aim != LK_AIM_TO_TRAIN && (has(data, "test") || has(data, "dev")));
    gboolean needs = !has_labels || data->folds || data->split > 0;
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        needs |= node->plugin && node->plugin->fit &&
                 !(has_base && node->plugin->flags & LK_STARTS_FROM_BASE) &&
                 (!node->links.data || g_ascii_strcasecmp(node->links.data, "data") == 0);
    }
    return needs;
}

static void note_missing_data(const LkSetting *setting, LkAim aim, GPtrArray *problems)
{
    const LkDataSection *data = setting->data_sections->pdata[0];
    if (!has(data, "train") && needs_main_training_data(setting, aim))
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

static void note_faulty_nodes(const LkGraph *graph, gboolean needs_a_step, GPtrArray *problems)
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
    if (needs_a_step && graph->scored->len == 0 && all_have_plugins &&
        graph->config->problems->len == 0)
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
        *setting = (LkSetting){.number = i + 1,
                               .seeds = variant.seeds,
                               .config = variant.config,
                               .values = variant.values};
        setting->data_sections = lk_data_sections_new(variant.config, problems);
        setting->predictions_sections = read_predictions_sections(variant.config, aim, problems);
        setting->graph = lk_graph_new(variant.config, &lk_saved_model, session, problems);
        g_ptr_array_add(settings, setting);
        note_missing_data(setting, aim, problems);
        note_faulty_nodes(setting->graph,
                          aim == LK_AIM_TO_TRAIN || setting->predictions_sections->len == 0,
                          problems);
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

static void add_sections_behind(GHashTable *sections, GHashTable *seen, const LkNode *node)
{
    if (!node || !g_hash_table_add(seen, (void *)node))
        return;
    g_hash_table_add(sections, (void *)node->section);
    add_sections_behind(sections, seen, node->text);
    for (guint i = 0; i < node->inputs->len; i++)
        add_sections_behind(sections, seen, node->inputs->pdata[i]);
}

static const LkSection *section_of_key(const LkSetting *setting, const char *path)
{
    g_autofree char *name = g_strndup(path, strcspn(path, "."));
    return lk_config_section(setting->config, name);
}

json_t *lk_setting_keys_not_affecting(const LkSetting *setting, const LkSection *section)
{
    g_autoptr(GHashTable) behind = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(behind, (void *)section);
    add_sections_behind(behind, seen, lk_graph_node(setting->graph, section->name));
    json_t *keys = json_array();
    const char *key;
    const json_t *value;
    json_object_foreach (setting->values, key, value) {
        const LkSection *swept = section_of_key(setting, key);
        if (!g_strv_contains(LK_CHOICES("data", "pipeline", "evaluator"), swept->kind) &&
            !g_hash_table_contains(behind, swept))
            json_array_append_new(keys, json_string(key));
    }
    return keys;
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
    for (guint i = 0; i < setting->predictions_sections->len; i++)
        g_ptr_array_add(
            list, ((const LkPredictionsSection *)setting->predictions_sections->pdata[i])->values);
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

gboolean lk_setting_key_names_files(const LkSetting *setting, const char *path)
{
    const LkEntry *entry = lk_section_entry(section_of_key(setting, path), strchr(path, '.') + 1);
    g_autoptr(GPtrArray) list = list_values(setting);
    for (guint i = 0; i < list->len; i++)
        if (g_ptr_array_find(((const LkOptionValues *)list->pdata[i])->path_entries, entry, NULL))
            return TRUE;
    return FALSE;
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

#undef lk_config_check_output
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
    return lk_model_file_check_replaceable(path, error);
}
