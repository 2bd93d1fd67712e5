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
        size_t slot = (size_t)json_integer_value(json_object_get(record, "setting")) - 1;
        if (json_is_null(json_array_get(slots, slot)))
            json_array_set(slots, slot, record);
    }
    return TRUE;
}

char *lk_merge_runs(const char *const *folders, GError **error)
{
    g_autoptr(json_t) runs = json_object();
    g_autoptr(json_t) configs = json_object();
    for (; *folders; folders++)
        if (!add_folder(runs, configs, *folders, error))
            return NULL;

    g_autoptr(json_t) records = json_array();
    size_t settings = 0;
    const char *fingerprint;
    const json_t *slots;
    json_object_foreach (runs, fingerprint, slots) {
        settings += json_array_size(slots);
        for (size_t i = 0; i < json_array_size(slots); i++)
            if (!json_is_null(json_array_get(slots, i)))
                json_array_append(records, json_array_get(slots, i));
    }
    g_autoptr(json_t) warnings = json_array();
    g_autoptr(json_t) results = lk_results_new(records, settings, warnings);
    const char *path;
    const json_t *config;
    json_object_foreach (configs, path, config)
        lk_results_add_config(results, path, json_string_value(config));
    return lk_json_dump(results);
}
