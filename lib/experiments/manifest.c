#include "manifest.h"

#include "core/base/files.h"
#include "core/base/names.h"
#include "core/pipeline/model-file.h"
#include "core/pipeline/model.h"
#include "core/pipeline/saved-model.h"
#include "core/plugin/checksum.h"
#include "core/plugin/loader.h"
#include "lib/training/saved-models.h"
#include "lib/training/split.h"
#include "results.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <utf8proc.h>
#include <xxhash.h>

typedef struct {
    GChecksum *fingerprint;
    json_t *files;       /* SHA-256 by path */
    GHashTable *corpora; /* the digest of each corpus that has been seen */
    GHashTable *models;  /* the paths of those that have been seen */
} Manifest;

/* The file's SHA-256, or "" for a pipe or a folder. */
static const char *record_file(Manifest *manifest, const char *path)
{
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_utf8_make_valid(full_path, -1);
    g_autoptr(GBytes) contents =
        json_object_get(manifest->files, name) ? NULL : lk_map_file(path, NULL);
    if (contents) {
        g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, contents);
        json_object_set_new(manifest->files, name, json_string(checksum));
    }
    const char *known = json_string_value(json_object_get(manifest->files, name));
    return known ? known : "";
}

static void record_set(Manifest *manifest, const LkCorpus *corpus, const LkSet *set,
                       GString *digest)
{
    g_string_append_printf(digest, "%" PRIx64 " ",
                           set ? lk_hash_items(&set->items, &corpus->labels->all) : 0);
    for (size_t i = 0; set && i < set->items.source_count; i++)
        if (set->items.sources[i].path)
            record_file(manifest, set->items.sources[i].path);
}

static const char *record_corpus(Manifest *manifest, const LkCorpus *corpus)
{
    if (!g_hash_table_contains(manifest->corpora, corpus)) {
        GString *digest = g_string_new(NULL);
        const LkSet *sets[] = {corpus->train, corpus->dev, corpus->test, corpus->pool};
        for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
            record_set(manifest, corpus, sets[i], digest);
        g_autoptr(GList) names =
            g_list_sort(g_hash_table_get_keys(corpus->named), (GCompareFunc)strcmp);
        for (const GList *name = names; name; name = name->next)
            record_set(manifest, corpus, g_hash_table_lookup(corpus->named, name->data), digest);
        g_hash_table_insert(manifest->corpora, (void *)corpus, g_string_free(digest, FALSE));
    }
    return g_hash_table_lookup(manifest->corpora, corpus);
}

static void add_to_fingerprint(Manifest *manifest, const char *text)
{
    g_checksum_update(manifest->fingerprint, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* A plugin may be given a folder, all of whose files it reads. */
static void record_path(Manifest *manifest, const char *path, unsigned depth)
{
    enum { DEEPEST = 16 }; /* links can make a loop */
    add_to_fingerprint(manifest, record_file(manifest, path));
    g_autoptr(GDir) folder = depth < DEEPEST ? g_dir_open(path, 0, NULL) : NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (*name != '.')
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, lk_compare_names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
        add_to_fingerprint(manifest, names->pdata[i]);
        record_path(manifest, inner, depth + 1);
    }
}

/* An add-on's answers also depend on the installed model that it adds to. */
static void record_model(Manifest *manifest, const char *path, LkSession *session)
{
    add_to_fingerprint(manifest, record_file(manifest, path));
    if (!g_hash_table_add(manifest->models, g_strdup(path)))
        return;
    g_autoptr(GBytes) bytes = lk_map_file(path, NULL);
    g_autoptr(LkModel) model = bytes && lk_model_file_is_own(bytes)
                                   ? lk_model_load(bytes, &lk_saved_model, session, NULL)
                                   : NULL;
    const LkModel *add_on = model ? lk_model_find_add_on(model) : NULL;
    g_autofree char *checksum = add_on ? lk_model_file_checksum(add_on->base->bytes) : NULL;
    if (checksum)
        add_to_fingerprint(manifest, checksum);
}

static uint64_t checksum_module(const char *path)
{
    g_autoptr(GBytes) contents = path ? lk_map_file(path, NULL) : NULL;
    size_t size = 0;
    const void *bytes = contents ? g_bytes_get_data(contents, &size) : NULL;
    return XXH3_64bits(bytes, size);
}

static void record_module(Manifest *manifest, json_t *modules, const char *name, uint64_t sum)
{
    json_t *checksum = json_sprintf("%016" PRIx64, sum);
    json_object_set_new(modules, name, checksum);
    add_to_fingerprint(manifest, json_string_value(checksum));
}

static void add_name(GQuark name, G_GNUC_UNUSED void *plugin, void *names)
{
    g_ptr_array_add(names, (void *)g_quark_to_string(name));
}

/* The session has met every plugin by now, those inside saved models too. */
static json_t *record_modules(Manifest *manifest, LkSession *session)
{
    json_t *modules = json_object();
    static const char in_this_library;
    Dl_info library = {0};
    dladdr(&in_this_library, &library);
    record_module(manifest, modules, "liblidkit", checksum_module(library.dli_fname));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_datalist_foreach(&session->found_plugins, add_name, names);
    g_ptr_array_sort(names, lk_compare_names);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = lk_plugin_locate(&session->host, names->pdata[i], NULL);
        record_module(manifest, modules, names->pdata[i],
                      path && !lk_plugin_is_module(path) ? lk_checksum_sources(path)
                                                         : checksum_module(path));
    }
    return modules;
}

static void record_setting(Manifest *manifest, const LkSetting *setting, LkSession *session)
{
    g_autofree char *text = lk_setting_text(setting, FALSE);
    add_to_fingerprint(manifest, text);
    add_to_fingerprint(manifest, record_corpus(manifest, setting->corpus));
    g_autofree char *base = lk_data_section_base(setting->corpus->options);
    if (base)
        record_model(manifest, base, session);
    for (guint i = 0; i < setting->predictions_sections->len; i++) {
        const LkPredictionsSection *own = setting->predictions_sections->pdata[i];
        /* A pipe has no checksum. */
        g_autofree char *answers =
            g_strdup_printf("%" PRIx64, XXH3_64bits(own->predictions->decisions,
                                                    own->predictions->count * sizeof(int32_t)));
        add_to_fingerprint(manifest, answers);
        record_path(manifest, own->path.names[0], 0);
    }
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        const GPtrArray *paths = node->values->paths;
        for (guint j = 0; j < paths->len; j++)
            record_path(manifest, paths->pdata[j], 0);
        if (node->is_saved_model) {
            g_autofree char *model = lk_saved_model_path(node);
            record_model(manifest, model, session);
        }
    }
}

json_t *lk_manifest_new(const LkExperiment *experiment)
{
    g_autoptr(GChecksum) fingerprint = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GHashTable) corpora = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) models = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Manifest manifest = {
        .fingerprint = fingerprint, .files = json_object(), .corpora = corpora, .models = models};
    for (guint i = 0; i < experiment->settings->len; i++)
        record_setting(&manifest, experiment->settings->pdata[i], experiment->session);

    json_t *modules = record_modules(&manifest, experiment->session);

    const LkSetting *first = experiment->settings->pdata[0];
    return json_pack(
        "{si ss si si s{ss si so ss} so so}", "format", LK_RESULTS_FORMAT, "fingerprint",
        g_checksum_get_string(fingerprint), "settings", (int)experiment->settings->len, "seed",
        first->graph->seed, "versions", "lidkit", lk_version(), "plugin_abi", LK_ABI_VERSION,
        "glib",
        json_sprintf("%u.%u.%u", glib_major_version, glib_minor_version, glib_micro_version),
        "unicode", utf8proc_unicode_version(), "sha256", manifest.files, "modules", modules);
}

/* A swept path is written in full, like the others. */
static void append_axis(GString *text, const LkEntry *entry, const GPtrArray *settings)
{
    g_auto(GStrv) values = lk_value_split(entry->value, '|');
    gboolean names_files = FALSE;
    for (guint i = 0; i < settings->len && !names_files && strchr(entry->key, '.'); i++)
        names_files = lk_setting_key_names_files(settings->pdata[i], entry->key);
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    g_string_append_printf(text, "%s =", entry->key);
    for (GStrv value = values; *value; value++) {
        LkList paths;
        g_string_append(text, value == values ? "" : " |");
        if (names_files && lk_option_parse(&(LkOption){.type = LK_OPTION_PATHS}, *value,
                                           entry->folder, &paths, allocations, NULL))
            lk_append_paths(text, &paths);
        else
            g_string_append_printf(text, " %s", *value);
    }
    g_string_append_c(text, '\n');
}

/* Which defaults apply to a section whose plugin or base is swept depends on the setting. */
static void drop_defaults(GString *text, const LkSetting *setting, const LkSection *sweep)
{
    for (guint i = 0; i < setting->graph->nodes->len; i++) {
        const LkNode *node = setting->graph->nodes->pdata[i];
        g_autofree char *key = g_strconcat(node->name, ".plugin", NULL);
        if (!lk_section_entry(sweep, key) &&
            !(node->plugin->inherited_options && lk_section_entry(sweep, "data.base")))
            continue;
        g_auto(GStrv) lines = g_strsplit(node->values->text->str, "\n", -1);
        g_autoptr(GString) given = g_string_new(NULL);
        for (GStrv line = lines; *line; line++) {
            g_autofree char *name = g_strndup(*line, strcspn(*line, " "));
            if (line == lines || lk_section_entry(node->section, name))
                g_string_append_printf(given, "%s\n", *line);
        }
        g_string_replace(text, node->values->text->str, given->str, 1);
    }
}

char *lk_manifest_config(const LkExperiment *experiment)
{
    g_autofree char *first = lk_setting_text(experiment->settings->pdata[0], TRUE);
    GString *text = g_string_new(first);
    const LkSection *sweep = lk_config_section(experiment->config, "sweep");
    if (sweep) {
        drop_defaults(text, experiment->settings->pdata[0], sweep);
        g_string_append(text, "\n[sweep]\n");
        for (guint i = 0; i < sweep->entries->len; i++)
            append_axis(text, sweep->entries->pdata[i], experiment->settings);
    }
    return g_string_free(text, FALSE);
}
