/* Merges run folders: the shards of one run, different runs, or both. */
#include "folder.h"
#include "results.h"

/* `runs` maps each fingerprint to an array with a record, or null, per setting. `configs` maps the
 * first folder of each run to its config. */
static gboolean add_folder(json_t *runs, json_t *configs, const char *path, GError **error)
{
    g_autoptr(LkFolder) folder = lk_folder_open(path, error);
    g_autoptr(json_t) records = folder ? lk_folder_read_records(folder, error) : NULL;
    if (!records)
        return FALSE;
    if (!json_object_get(runs, folder->fingerprint)) {
        json_object_set_new(runs, folder->fingerprint, json_array());
        g_autofree char *config = lk_folder_read_config(folder);
        if (config)
            json_object_set_new_nocheck(configs, path, lk_json_string(config));
    }
    json_t *slots = json_object_get(runs, folder->fingerprint);
    while (json_array_size(slots) < folder->settings)
        json_array_append_new(slots, json_null());

    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        const json_t *entries = json_object_get(record, "entries");
        for (size_t j = 0; j < json_array_size(entries); j++)
            json_object_set_new(json_object_get(json_array_get(entries, j), "row"), "run",
                                lk_json_string(path));
        json_object_set_new(record, "fingerprint", json_string(folder->fingerprint));
        size_t slot = (size_t)json_integer_value(json_object_get(record, "setting")) - 1;
        if (json_is_null(json_array_get(slots, slot)))
            json_array_set(slots, slot, record);
    }
    return TRUE;
}

/* ---- Data sets ---- */

static const json_t *first_entry(const json_t *record)
{
    return json_array_get(json_object_get(record, "entries"), 0);
}

static const char *folder_of(const json_t *record)
{
    return json_string_value(json_object_get(json_object_get(first_entry(record), "row"), "run"));
}

/* Before 0.3.0, only a record's resamples said which items they were of. */
static const char *identify_data_set(const json_t *record)
{
    const json_t *holder = json_object_get(record, "items")
                               ? record
                               : json_object_get(first_entry(record), "resamples");
    const char *identity = json_string_value(json_object_get(holder, "items"));
    return identity ? identity : "";
}

/* The records of each data set. A run stays whole, even if it sweeps over its data. */
static json_t *group_by_data_set(json_t *runs)
{
    json_t *groups = json_object();
    const char *fingerprint;
    const json_t *slots;
    json_object_foreach (runs, fingerprint, slots) {
        const char *identity = NULL;
        for (size_t i = 0; i < json_array_size(slots); i++) {
            json_t *record = json_array_get(slots, i);
            if (json_is_null(record))
                continue;
            identity = identity ? identity : identify_data_set(record);
            if (!json_object_get(groups, identity))
                json_object_set_new(groups, identity, json_array());
            json_array_append(json_object_get(groups, identity), record);
        }
    }
    return groups;
}

static char *name_by_only_folder(const json_t *records)
{
    const char *folder = folder_of(json_array_get(records, 0));
    for (size_t i = 1; i < json_array_size(records); i++)
        if (!g_str_equal(folder, folder_of(json_array_get(records, i))))
            return NULL;
    return g_path_get_basename(folder);
}

static char *name_by_scored_file(const json_t *records)
{
    const json_t *record = json_array_get(records, 0), *sets = json_object_get(record, "data");
    const char *source = json_string_value(json_object_get(record, "scored_on"));
    g_autofree char *key = g_strconcat(
        "data.", g_strv_contains(LK_CHOICES("folds", "split"), source) ? "train" : source, NULL);
    const char *name, *file;
    for (size_t i = 0; i < json_array_size(sets); i++)
        if (json_unpack(json_array_get(sets, i), "{ss s[s!]}", "name", &name, "files", &file) ==
                0 &&
            g_str_equal(name, key))
            return g_path_get_basename(file);
    return NULL;
}

static char *name_by_first_path(const json_t *records)
{
    return g_strdup(folder_of(json_array_get(records, 0)));
}

/* The groups under the first kind of name that tells them apart, or else under their hashes. */
static json_t *name_data_sets(json_t *groups)
{
    char *(*const namers[])(const json_t *) = {name_by_only_folder, name_by_scored_file,
                                               name_by_first_path};
    for (size_t i = 0; i < G_N_ELEMENTS(namers); i++) {
        g_autoptr(json_t) named = json_object();
        const char *identity;
        json_t *records;
        json_object_foreach (groups, identity, records) {
            g_autofree char *name = namers[i](records);
            if (name)
                json_object_set(named, name, records);
        }
        if (json_object_size(named) == json_object_size(groups))
            return g_steal_pointer(&named);
    }
    return json_incref(groups);
}

char *lk_merge_runs(const char *const *folders, GError **error)
{
    g_autoptr(json_t) runs = json_object();
    g_autoptr(json_t) configs = json_object();
    for (; *folders; folders++)
        if (!add_folder(runs, configs, *folders, error))
            return NULL;

    size_t settings = 0;
    const char *fingerprint;
    const json_t *slots;
    json_object_foreach (runs, fingerprint, slots)
        settings += json_array_size(slots);
    g_autoptr(json_t) groups = group_by_data_set(runs);
    g_autoptr(json_t) data_sets = name_data_sets(groups);
    g_autoptr(json_t) warnings = json_array();
    g_autoptr(json_t) results = lk_results_by_data_set(data_sets, settings, warnings);
    const char *path;
    const json_t *config;
    json_object_foreach (configs, path, config)
        lk_results_add_config(results, path, json_string_value(config));
    return lk_json_dump(results);
}
