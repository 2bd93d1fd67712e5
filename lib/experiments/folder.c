#include "folder.h"

#include "core/base/files.h"
#include "manifest.h"
#include "results.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define MANIFEST "run.json"

static char *path_in(const LkFolder *folder, const char *name)
{
    return g_build_filename(folder->path, name, NULL);
}

static gboolean holds(const LkFolder *folder, const char *name)
{
    return faccessat(folder->descriptor, name, F_OK, 0) == 0;
}

static gboolean keep(const LkFolder *folder, const char *name, const void *contents, size_t length,
                     GError **error)
{
    g_autofree char *path = path_in(folder, name);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return lk_fail_on_file(error, "create", parent);
    return lk_write_file(path, contents, length, error);
}

static gboolean keep_json(const LkFolder *folder, const char *name, const json_t *json,
                          size_t flags, GError **error)
{
    g_autofree char *text = json_dumps(json, flags);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    return keep(folder, name, line, strlen(line), error);
}

static json_t *read_json(const LkFolder *folder, const char *name, GError **error)
{
    g_autofree char *path = path_in(folder, name);
    json_error_t fault;
    g_autoptr(json_t) json = json_load_file(path, 0, &fault);
    if (!json)
        lk_fail(error, LK_ERROR_DATA, "%s is damaged: %s", path, fault.text);
    else if (json_integer_value(json_object_get(json, "format")) > LK_RESULTS_FORMAT)
        lk_fail(error, LK_ERROR_DATA, "%s was written by a newer lidkit: upgrade lidkit", path);
    else
        return g_steal_pointer(&json);
    return NULL;
}

/* ---- Opening ---- */

void lk_folder_free(LkFolder *folder)
{
    close(folder->descriptor);
    g_free(folder->path);
    g_free(folder->fingerprint);
    json_decref(folder->modules);
    g_free(folder);
}

void lk_folder_lock(const LkFolder *folder)
{
    flock(folder->descriptor, LOCK_EX);
}

static LkFolder *open_directory(const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        lk_fail_on_file(error, "open", path);
        return NULL;
    }
    LkFolder *folder = g_new(LkFolder, 1);
    *folder = (LkFolder){.path = g_strdup(path), .descriptor = descriptor};
    return folder;
}

static gboolean read_manifest(LkFolder *folder, GError **error)
{
    if (!holds(folder, MANIFEST))
        return lk_fail(error, LK_ERROR_DATA, "%s is not a run folder: it has no " MANIFEST,
                       folder->path);
    g_autoptr(json_t) manifest = read_json(folder, MANIFEST, error);
    if (!manifest)
        return FALSE;
    folder->settings = (size_t)json_integer_value(json_object_get(manifest, "settings"));
    folder->fingerprint = g_strdup(json_string_value(json_object_get(manifest, "fingerprint")));
    folder->modules = json_incref(json_object_get(manifest, "modules"));
    return (folder->fingerprint && folder->settings > 0 && folder->settings <= LK_MAX_SETTINGS) ||
           lk_fail(error, LK_ERROR_DATA, "%s/" MANIFEST " is damaged", folder->path);
}

LkFolder *lk_folder_open(const char *path, GError **error)
{
    g_autoptr(LkFolder) folder = open_directory(path, error);
    return folder && read_manifest(folder, error) ? g_steal_pointer(&folder) : NULL;
}

/* A kill while the manifest was being written may have left its temporary file. */
static gboolean is_unused(const LkFolder *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder->path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!g_str_has_prefix(name, MANIFEST "."))
            return FALSE;
    return TRUE;
}

/* What sets the folder's run apart from the manifest's. */
static char *name_difference(const LkFolder *folder, const json_t *manifest)
{
    if (!folder->modules)
        return g_strdup("an earlier release of lidkit");
    const char *name;
    const json_t *checksum;
    json_object_foreach (json_object_get(manifest, "modules"), name, checksum) {
        const json_t *kept = json_object_get(folder->modules, name);
        if (kept && !json_equal(kept, checksum))
            return g_strdup_printf("another build of %s", name);
    }
    return g_strdup("another config or other data");
}

static gboolean claim(LkFolder *folder, const LkExperiment *experiment, GError **error)
{
    g_autoptr(json_t) manifest = lk_manifest_new(experiment);
    if (!holds(folder, MANIFEST)) {
        if (!is_unused(folder))
            return lk_fail(error, LK_ERROR_CONFIG,
                           "%s holds files that are not a run's; choose a new or empty folder",
                           folder->path);
        if (!keep_json(folder, MANIFEST, manifest, JSON_INDENT(2), error))
            return FALSE;
    }
    if (!read_manifest(folder, error))
        return FALSE;
    const char *fingerprint = json_string_value(json_object_get(manifest, "fingerprint"));
    g_autofree char *difference = name_difference(folder, manifest);
    if (g_strcmp0(folder->fingerprint, fingerprint) != 0)
        return lk_fail(error, LK_ERROR_CONFIG,
                       "%s holds a run with %s, and is left as it is; "
                       "choose another folder, or delete that one",
                       folder->path, difference);
    if (folder->settings != experiment->settings->len)
        return lk_fail(error, LK_ERROR_DATA, "%s/" MANIFEST " is damaged", folder->path);
    g_autofree char *text = lk_manifest_config(experiment);
    return holds(folder, "config.ini") || keep(folder, "config.ini", text, strlen(text), error);
}

LkFolder *lk_folder_claim(const char *path, const LkExperiment *experiment, GError **error)
{
    if (g_mkdir_with_parents(path, 0777) != 0) {
        lk_fail_on_file(error, "create", path);
        return NULL;
    }
    g_autoptr(LkFolder) folder = open_directory(path, error);
    if (!folder)
        return NULL;
    lk_folder_lock(folder);
    if (!claim(folder, experiment, error))
        return NULL;
    flock(folder->descriptor, LOCK_UN);
    return g_steal_pointer(&folder);
}

char *lk_folder_read_config(const LkFolder *folder)
{
    g_autofree char *path = path_in(folder, "config.ini");
    g_autoptr(GBytes) text = lk_map_file(path, NULL);
    size_t size = text ? g_bytes_get_size(text) : 0;
    return size ? g_strndup(g_bytes_get_data(text, NULL), size) : NULL;
}

/* ---- Records ---- */

static char *record_name(size_t setting)
{
    return g_strdup_printf("parts/%zu.json", setting);
}

gboolean lk_folder_has_record(const LkFolder *folder, size_t setting)
{
    g_autofree char *name = record_name(setting);
    return holds(folder, name);
}

gboolean lk_folder_keep_record(const LkFolder *folder, const json_t *record, GError **error)
{
    g_autofree char *name =
        record_name((size_t)json_integer_value(json_object_get(record, "setting")));
    return keep_json(folder, name, record, JSON_COMPACT, error);
}

json_t *lk_folder_read_records(const LkFolder *folder, GError **error)
{
    g_autoptr(json_t) records = json_array();
    for (size_t setting = 1; setting <= folder->settings; setting++) {
        g_autofree char *name = record_name(setting);
        if (!holds(folder, name))
            continue;
        json_t *record = read_json(folder, name, error);
        if (!record)
            return NULL;
        json_array_append_new(records, record);
        if (!lk_record_is_sound(record, setting)) {
            lk_fail(error, LK_ERROR_DATA, "%s/%s is damaged; delete it to run that setting again",
                    folder->path, name);
            return NULL;
        }
    }
    return g_steal_pointer(&records);
}

/* ---- What users take away ---- */

static int append_json(const char *buffer, size_t size, void *text)
{
    g_string_append_len(text, buffer, (gssize)size);
    return 0;
}

gboolean lk_folder_keep_predictions(const LkFolder *folder, const LkSetting *setting,
                                    const char *node, const LkHoldout *holdout,
                                    const LkScores *scores, GError **error)
{
    const LkItems *items = &holdout->scored->items;
    const char *const *labels = setting->corpus->labels->all.names;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0, sentence = 0; i < scores->count; i++) {
        int32_t decision = scores->decisions[i];
        g_autoptr(json_t) line =
            json_pack("{so ss ss so}", "text", lk_json_text(items->batch.texts[i]), "label",
                      labels[items->labels[i]], "predicted",
                      decision == LK_NO_LABEL ? LK_UNDETERMINED : labels[decision], "confidence",
                      lk_json_real(scores->confidences[i]));
        if (items->batch.starts_sentence) {
            sentence += items->batch.starts_sentence[i];
            json_object_set_new(line, "sentence", json_integer((json_int_t)sentence));
        }
        if (holdout->folds)
            json_object_set_new(line, "fold", json_integer(holdout->folds[i] + 1));
        json_dump_callback(line, append_json, lines, JSON_REAL_PRECISION(4));
        g_string_append_c(lines, '\n');
    }
    g_autofree char *name = folder->settings > 1
                                ? g_strdup_printf("predictions/%zu-%s.jsonl", setting->number, node)
                                : g_strdup_printf("predictions/%s.jsonl", node);
    return keep(folder, name, lines->str, lines->len, error);
}

gboolean lk_folder_keep_results(const LkFolder *folder, const json_t *results, GError **error)
{
    return keep_json(folder, "results.json", results, LK_JSON_FLAGS, error);
}

static json_t *describe_model(const LkSetting *setting, const char *node)
{
    return json_pack("{ss sI sO}", "name", node, "setting_number", (json_int_t)setting->number,
                     "setting", setting->values);
}

gboolean lk_folder_has_model(const LkFolder *folder, const LkSetting *setting, const char *node)
{
    g_autoptr(json_t) kept = read_json(folder, "best.json", NULL);
    g_autoptr(json_t) wanted = describe_model(setting, node);
    return json_equal(kept, wanted) && holds(folder, "best.lidkit");
}

gboolean lk_folder_keep_model(const LkFolder *folder, const LkSetting *setting, const char *node,
                              GBytes *model, GError **error)
{
    /* The description goes first and returns last, so that it never describes another model. */
    unlinkat(folder->descriptor, "best.json", 0);
    g_autoptr(json_t) description = describe_model(setting, node);
    return keep(folder, "best.lidkit", g_bytes_get_data(model, NULL), g_bytes_get_size(model),
                error) &&
           keep_json(folder, "best.json", description, JSON_INDENT(2), error);
}
