#include "rows.h"

static double rank_of(const json_t *row, G_GNUC_UNUSED const void *data)
{
    return number_at(row, "rank");
}

/* Results that are narrowed to one data set still hold the rows of the others. */
static json_t *copy_rows(const json_t *results)
{
    const json_t *all = json_object_get(results, "results");
    const json_t *data_set = json_object_get(results, "data_set");
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(all); i++)
        if (!data_set || json_equal(data_set, json_object_get(json_array_get(all, i), "data_set")))
            json_array_append_new(rows, json_copy(json_array_get(all, i)));
    return rows;
}

json_t *rank_every_row(const json_t *results)
{
    g_autoptr(json_t) rows = copy_rows(results);
    return sorted_by(rows, rank_of, NULL);
}

static void drop_idle_keys(json_t *row)
{
    json_t *setting = json_copy(json_object_get(row, "setting"));
    const json_t *idle = json_object_get(row, "unaffected_by");
    for (size_t i = 0; i < json_array_size(idle); i++)
        json_object_del(setting, string_of(json_array_get(idle, i)));
    json_object_set_new(row, "setting", setting);
}

/* Unrelated runs may have steps of one name, but their scores differ. */
static char *identify(const json_t *row)
{
    g_autofree char *name = name_row(row);
    return g_strdup_printf("%s %s %a %a %a", name, string_at(row, "data_set"),
                           number_at(row, "accuracy"), number_at(row, "macro_f1"),
                           number_at(ranking_scores(row), "macro_f1"));
}

json_t *list_rows(const json_t *results)
{
    g_autoptr(json_t) rows = copy_rows(results);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *distinct = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        drop_idle_keys(row);
        if (!json_array_size(json_object_get(row, "unaffected_by")) ||
            g_hash_table_add(seen, identify(row)))
            json_array_append(distinct, row);
    }
    return distinct;
}

json_t *rank_rows(const json_t *results)
{
    g_autoptr(json_t) rows = list_rows(results);
    json_t *ranked = sorted_by(rows, rank_of, NULL);
    for (size_t i = 0; i < json_array_size(ranked); i++)
        json_object_set_new(json_array_get(ranked, i), "rank", json_integer((json_int_t)i + 1));
    return ranked;
}

const json_t *find_winner(const json_t *results)
{
    const json_t *index = json_object_get(results, "winner");
    return json_is_integer(index)
               ? json_array_get(json_object_get(results, "results"), json_integer_value(index))
               : NULL;
}

const json_t *ranking_scores(const json_t *row)
{
    const json_t *validation = json_object_get(row, "validation");
    return json_is_object(validation) ? validation : row;
}

json_t *swept_keys(const json_t *rows)
{
    json_t *keys = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_update_missing(keys, json_object_get(json_array_get(rows, i), "setting"));
    return keys;
}

char *name_row(const json_t *row)
{
    GString *name = g_string_new(string_at(row, "name"));
    json_t *setting = json_object_get(row, "setting");
    const char *key, *separator = " (";
    const json_t *value;
    json_object_foreach (setting, key, value) {
        g_string_append_printf(name, "%s%s = %s", separator, key, string_of(value));
        separator = ", ";
    }
    if (json_object_size(setting))
        g_string_append_c(name, ')');
    return g_string_free(name, FALSE);
}

const char *name_metric(const char *key)
{
    g_autoptr(GString) name = g_string_new(key);
    g_string_replace(name, "_f1", " F1", 0);
    return g_intern_string(g_strdelimit(name->str, "_", ' '));
}

const char **list_metrics(const json_t *results)
{
    const char *ranking = string_at(results, "metric");
    const char *metrics[] = {"accuracy", "macro_f1", NULL, NULL};
    if (!g_strv_contains(metrics, ranking))
        metrics[2] = ranking;
    return g_memdup2(metrics, sizeof metrics);
}

/* Shards of one sweep need no column for their folders: their settings tell the rows apart. */
gboolean names_repeat(const json_t *rows)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!g_hash_table_add(names, name_row(json_array_get(rows, i))))
            return TRUE;
    return FALSE;
}

const char *name_data(const char *source)
{
    if (g_str_equal(source, "folds"))
        return "the folds";
    if (g_str_equal(source, "split"))
        return "the held-out split";
    if (g_str_equal(source, "mixed"))
        return "each run's own data";
    return g_str_equal(source, "dev") ? "the dev data" : "the test data";
}

const char *name_ranking_data(const json_t *results)
{
    const char *chosen_on = string_at(results, "chosen_on");
    return name_data(*chosen_on ? chosen_on : string_at(results, "scored_on"));
}
