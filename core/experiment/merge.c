/* Merges run folders: the shards of one run, different runs, or both. */
#include "folder.h"
#include "results.h"

/* `runs` maps each fingerprint to an array with a part, or null, per setting. */
static gboolean add_folder(json_t *runs, const char *path, GError **error)
{
    g_autoptr(LkFolder) folder = lk_folder_open(path, error);
    g_autoptr(json_t) parts = folder ? lk_folder_read_parts(folder, error) : NULL;
    if (!parts)
        return FALSE;
    if (!json_object_get(runs, folder->fingerprint))
        json_object_set_new(runs, folder->fingerprint, json_array());
    json_t *slots = json_object_get(runs, folder->fingerprint);
    while (json_array_size(slots) < folder->settings)
        json_array_append_new(slots, json_null());

    for (size_t i = 0; i < json_array_size(parts); i++) {
        json_t *part = json_array_get(parts, i);
        const json_t *entries = json_object_get(part, "entries");
        for (size_t j = 0; j < json_array_size(entries); j++)
            json_object_set_new(json_object_get(json_array_get(entries, j), "row"), "run",
                                lk_json_string(path));
        size_t slot = (size_t)json_integer_value(json_object_get(part, "setting")) - 1;
        if (json_is_null(json_array_get(slots, slot)))
            json_array_set(slots, slot, part);
    }
    return TRUE;
}

char *lk_merge_runs(const char *const *folders, GError **error)
{
    g_autoptr(json_t) runs = json_object();
    for (; *folders; folders++)
        if (!add_folder(runs, *folders, error))
            return NULL;

    g_autoptr(json_t) parts = json_array();
    size_t settings = 0;
    const char *fingerprint;
    const json_t *slots;
    json_object_foreach (runs, fingerprint, slots) {
        settings += json_array_size(slots);
        for (size_t i = 0; i < json_array_size(slots); i++)
            if (!json_is_null(json_array_get(slots, i)))
                json_array_append(parts, json_array_get(slots, i));
    }
    g_autoptr(json_t) warnings = json_array();
    g_autoptr(json_t) results = lk_results_new(parts, settings, warnings);
    return lk_json_dump(results);
}
