#include "seeds.h"

#include "bootstrap.h"
#include "evaluation.h"
#include "sweep.h"

#include <math.h>

/* What each of an array of objects has under `key`. */
static json_t *pluck(const json_t *objects, const char *key)
{
    json_t *values = json_array();
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *value = json_object_get(json_array_get(objects, i), key);
        json_array_append(values, value ? value : json_null());
    }
    return values;
}

static double *pluck_numbers(const json_t *objects, const char *key)
{
    double *numbers = g_new(double, json_array_size(objects));
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *value = json_object_get(json_array_get(objects, i), key);
        numbers[i] = json_is_number(value) ? json_number_value(value) : NAN;
    }
    return numbers;
}

/* The first object, with the mean of each real number. The spread over seeds replaces any over
 * folds. */
static json_t *average(const json_t *objects, const char *metric)
{
    json_t *first = json_array_get(objects, 0), *joined = json_copy(first);
    json_object_del(joined, "folds");
    size_t count = json_array_size(objects);
    const char *key;
    const json_t *value;
    json_object_foreach (first, key, value) {
        if (g_str_has_suffix(key, "_sd")) {
            if (count == 1)
                json_object_del(joined, key);
        } else if (json_is_real(value)) {
            g_autofree double *numbers = pluck_numbers(objects, key);
            gboolean is_score = g_strv_contains(LK_CHOICES("accuracy", "macro_f1", metric), key);
            lk_row_set_mean(joined, key, numbers, count, is_score);
        }
    }
    return joined;
}

/* Rows pair up if each seed's do. Seeds that were all scored on the same items count as one. */
static json_t *join_identities(const json_t *resamples)
{
    g_autoptr(json_t) each = pluck(resamples, "items");
    for (size_t i = 1; i < json_array_size(each); i++)
        if (!json_equal(json_array_get(each, i), json_array_get(each, 0)))
            return g_steal_pointer(&each);
    return json_incref(json_array_get(each, 0));
}

static json_t *join_entries(const json_t *entries, const char *metric)
{
    g_autoptr(json_t) rows = pluck(entries, "row");
    json_t *row = average(rows, metric);
    json_object_set(row, "seeds", rows);
    json_t *setting = json_copy(json_object_get(row, "setting"));
    json_object_del(setting, LK_SEED_KEY);
    json_object_set_new(row, "setting", setting);
    if (json_object_get(row, "validation")) {
        g_autoptr(json_t) validations = pluck(rows, "validation");
        json_object_set_new(row, "validation", average(validations, metric));
    }

    g_autoptr(json_t) each = pluck(entries, "resamples");
    json_t *resamples = json_pack("{so}", "items", join_identities(each));
    for (const char *const *name = LK_CHOICES("accuracy", "macro_f1", metric); *name; name++) {
        float values[LK_RESAMPLES];
        const json_t *mean = json_object_get(row, *name);
        if (json_is_number(mean) && lk_resample_seeds(each, *name, values))
            lk_row_set_interval(row, resamples, *name, values, json_number_value(mean));
    }
    return json_pack("{so so sO?}", "row", row, "resamples", resamples, "may_win",
                     json_object_get(json_array_get(entries, 0), "may_win"));
}

/* What the entries of one row share, or NULL where the seed is not swept. */
static char *name_without_seed(const json_t *record, const json_t *entry)
{
    const json_t *row = json_object_get(entry, "row");
    g_autoptr(json_t) setting = json_copy(json_object_get(row, "setting"));
    if (json_object_del(setting, LK_SEED_KEY) != 0)
        return NULL;
    g_autoptr(json_t) name = json_pack("[O? O O]", json_object_get(record, "fingerprint"),
                                       json_object_get(row, "name"), setting);
    return lk_json_dump(name);
}

json_t *lk_entries_over_seeds(const json_t *records)
{
    json_t *joined = json_array();
    g_autoptr(json_t) groups = json_object();
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        const json_t *entries = json_object_get(record, "entries");
        for (size_t j = 0; j < json_array_size(entries); j++) {
            json_t *entry = json_array_get(entries, j);
            g_autofree char *name = name_without_seed(record, entry);
            json_t *group = name ? json_object_get(groups, name) : NULL;
            if (!name) {
                json_array_append(joined, entry);
            } else if (group) {
                json_array_append(json_object_get(group, "seeds"), entry);
            } else {
                group = json_pack("{sO s[O]}", "metric", json_object_get(record, "metric"), "seeds",
                                  entry);
                json_object_set(groups, name, group);
                json_array_append_new(joined, group);
            }
        }
    }
    for (size_t i = 0; i < json_array_size(joined); i++) {
        const json_t *group = json_array_get(joined, i), *seeds = json_object_get(group, "seeds");
        if (json_array_size(seeds))
            json_array_set_new(
                joined, i,
                join_entries(seeds, json_string_value(json_object_get(group, "metric"))));
    }
    return joined;
}
