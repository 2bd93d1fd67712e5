#include "sections.h"

#include "core/base/files.h"
#include "core/base/names.h"
#include "core/pipeline/graph.h"
#include "core/plugin/loader.h"
#include "lib/languages/given-names.h"

#include <errno.h>
#include <unistd.h>

#define FIELD(field) LK_FIELD(LkDataSection, field)
#define READING(field) .name = #field, .offset = offsetof(LkDataSection, reading.field)

/* doc/config.md describes these keys. */
static const LkOption common_options[] = {
    {FIELD(train), .type = LK_OPTION_PATHS},
    {READING(format), .type = LK_OPTION_STRING},
    {READING(unit), .type = LK_OPTION_STRING},
    {READING(encoding), .type = LK_OPTION_STRING},
    {READING(text_column), .type = LK_OPTION_STRING},
    {READING(label_column), .type = LK_OPTION_STRING},
    {READING(hint_column), .type = LK_OPTION_STRING},
    {READING(sentence_end), .type = LK_OPTION_STRING},
    {READING(label_from), .type = LK_OPTION_STRING},
    {READING(skip_bad_rows), .type = LK_OPTION_BOOL},
    {FIELD(labels), .type = LK_OPTION_NAMES},
    {FIELD(max_per_label), .type = LK_OPTION_INT, .min = 1, .max = INT_MAX},
    {FIELD(balance), .type = LK_OPTION_CHOICE, .default_value = "none",
     .choices = LK_CHOICES("none", "oversample", "undersample", "weights")},
    {0},
};

static const LkOption main_options[] = {
    {FIELD(dev), .type = LK_OPTION_PATHS},
    {FIELD(test), .type = LK_OPTION_PATHS},
    {FIELD(pool), .type = LK_OPTION_PATHS},
    {FIELD(pool_labels), .type = LK_OPTION_NAMES},
    {FIELD(folds), .type = LK_OPTION_INT, .min = 2, .max = LK_MAX_FOLDS},
    {FIELD(split), .type = LK_OPTION_REAL, .above_min = TRUE, .max = 0.9},
    {FIELD(names), .type = LK_OPTION_NAMES},
    {0},
};

static const LkOption *base_options(const LkSection *section)
{
    static const LkOption installed[] = {{.name = "base",
                                          .offset = offsetof(LkDataSection, installed_base),
                                          .type = LK_OPTION_STRING},
                                         {0}};
    static const LkOption file[] = {
        {.name = "base", .offset = offsetof(LkDataSection, base_paths), .type = LK_OPTION_PATHS},
        {0}};
    const LkEntry *entry = lk_section_entry(section, "base");
    g_autofree char *value = entry ? lk_value_unquote(entry->value) : NULL;
    return value && lk_is_name(value) ? installed : file;
}

char *lk_data_section_base(const LkDataSection *section)
{
    if (section->installed_base)
        return lk_installed_model_path(section->installed_base);
    return section->base_paths.count ? g_strdup(section->base_paths.names[0]) : NULL;
}

static void free_section(void *data)
{
    LkDataSection *section = data;
    g_clear_pointer(&section->values, lk_option_values_free);
    g_free(section);
}

/* The readers take these as strings, but a wrong one should be found with the other faults. */
static void check_choice(const LkSection *section, const char *key, const char **value,
                         const char *const *choices, GPtrArray *problems)
{
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    LkOption option = {.type = LK_OPTION_CHOICE, .choices = choices};
    int choice;
    if (*value && lk_option_parse(&option, *value, ".", &choice, allocations, &error))
        *value = choices[choice];
    else if (*value)
        lk_problem(problems, section, key, "%s", error->message);
}

static LkDataSection *read_section(const LkConfig *config, const LkSection *section,
                                   gboolean is_main, GPtrArray *problems)
{
    static const char *const units[] = {"word", "text", NULL};
    LkDataSection *data = g_new0(LkDataSection, 1);
    data->section = section;
    if (!section)
        return data;
    LkOptionTarget targets[] = {{common_options, data},
                                {is_main ? main_options : NULL, data},
                                {is_main ? base_options(section) : NULL, data},
                                {0}};
    data->values = lk_options_read(config, section, targets, problems);
    check_choice(section, "format", &data->reading.format, lk_data_formats(), problems);
    check_choice(section, "unit", &data->reading.unit, units, problems);
    check_choice(section, "label_from", &data->reading.label_from,
                 LK_CHOICES("file", "folder", "path"), problems);

    /* What is added to a base is often one file, named after its language. */
    if (lk_section_entry(section, "base") && !data->reading.label_from)
        data->reading.label_from = "path";
    if (data->base_paths.count > 1)
        lk_problem(problems, section, "base", "takes one model");
    for (size_t i = 0; i < data->names.count; i++) {
        g_auto(GStrv) pair = lk_split_given_name(data->names.names[i]);
        if (!pair)
            lk_problem(
                problems, section, "names",
                "expected LABEL=NAME, with a name of one line and at most %d bytes, not '%s'",
                LK_MAX_LABEL_BYTES, data->names.names[i]);
    }
    if (data->folds && data->split > 0)
        lk_problem(problems, section, "split", "give either folds or split, not both");
    if (data->pool_labels.count > 0 && !lk_section_entry(section, "pool"))
        lk_problem(problems, section, "pool_labels", "needs `pool`, the files to take them from");
    if (!is_main && !lk_data_key_is_set(lk_data_key(data, "train")))
        lk_problem(problems, section, "train", "is missing: it gives the files to train on");
    return data;
}

GPtrArray *lk_data_sections_new(const LkConfig *config, GPtrArray *problems)
{
    GPtrArray *sections = g_ptr_array_new_with_free_func(free_section);
    const LkSection *main_section = lk_config_section(config, "data");
    g_ptr_array_add(sections, read_section(config, main_section, TRUE, problems));
    for (guint i = 0; i < config->sections->len; i++) {
        const LkSection *section = config->sections->pdata[i];
        if (section != main_section && g_str_equal(section->kind, "data"))
            g_ptr_array_add(sections, read_section(config, section, FALSE, problems));
    }
    return sections;
}

char *lk_config_get(const LkConfig *config, const char *name, const char *key)
{
    const LkEntry *entry = lk_section_entry(lk_config_section(config, name), key);
    return entry ? lk_value_unquote(entry->value) : NULL;
}

gboolean lk_config_set_data(LkConfig *config, const char *key, LkData *data, GError **error)
{
    g_autoptr(GBytes) held =
        g_bytes_new_with_free_func(data, 1, (GDestroyNotify)lk_data_unref, lk_data_ref(data));
    LkEntry like = {.place = "data in memory", .folder = ".", .in_memory = held};
    return lk_config_put(config, key, "", &like, error);
}

LkDataKey lk_data_key(const LkDataSection *section, const char *key)
{
    const LkEntry *entry = lk_section_entry(section->section, key);
    return (LkDataKey){.section = section,
                       .key = key,
                       .paths = g_str_equal(key, "train")  ? &section->train
                                : g_str_equal(key, "dev")  ? &section->dev
                                : g_str_equal(key, "test") ? &section->test
                                                           : &section->pool,
                       .in_memory = entry && entry->in_memory
                                        ? (LkData *)g_bytes_get_data(entry->in_memory, NULL)
                                        : NULL};
}

gboolean lk_data_section_reads(const LkDataSection *section, const char *path)
{
    return lk_paths_covering(&section->train, path) || lk_paths_covering(&section->dev, path) ||
           lk_paths_covering(&section->test, path);
}

void lk_note_missing_files(const LkSection *section, const char *key, const LkList *paths,
                           GPtrArray *problems)
{
    for (size_t i = 0; i < paths->count; i++)
        if (!g_str_equal(paths->names[i], "-") && access(paths->names[i], R_OK) != 0)
            lk_problem(problems, section, key, "cannot read %s: %s", paths->names[i],
                       g_strerror(errno));
}
