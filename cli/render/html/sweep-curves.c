/* Turns a sweep's rows into curves: the ranking score against each swept key. */
#include "cli/render/rows.h"
#include "html.h"

enum { MOST_CURVES_TO_READ = 5 };

static const char *value_of(const json_t *row, const char *key)
{
    return string_at(json_object_get(row, "setting"), key);
}

/* Numbers rise, and anything else keeps the order of the config. */
static int compare_values(const void *left, const void *right)
{
    char *left_end, *right_end;
    double difference = g_ascii_strtod(*(char *const *)left, &left_end) -
                        g_ascii_strtod(*(char *const *)right, &right_end);
    return *left_end || *right_end ? 0 : (difference > 0) - (difference < 0);
}

static GPtrArray *list_values(const json_t *results, const char *key)
{
    const json_t *rows = json_object_get(results, "results");
    GPtrArray *values = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        char *value = (char *)value_of(json_array_get(rows, i), key);
        if (*value && g_hash_table_add(seen, value))
            g_ptr_array_add(values, value);
    }
    g_ptr_array_sort(values, compare_values);
    return values;
}

/* The row's name with its setting, less `key`. */
static char *name_curve(const json_t *row, const char *key)
{
    g_autoptr(json_t) rest = json_pack("{ss so?}", "name", string_at(row, "name"), "setting",
                                       json_copy(json_object_get(row, "setting")));
    json_object_del(json_object_get(rest, "setting"), key);
    return name_row(rest);
}

/* Maps each curve's name to its scores by value. With `per_step`, a step has a single curve: its
 * best score at each value, since `ranked` has the best rows first. */
static json_t *trace_curves(const json_t *ranked, const char *key, const char *metric,
                            gboolean per_step)
{
    json_t *curves = json_object();
    for (size_t i = 0; i < json_array_size(ranked); i++) {
        const json_t *row = json_array_get(ranked, i);
        if (!*value_of(row, key))
            continue;
        g_autofree char *name = per_step ? g_strdup(string_at(row, "name")) : name_curve(row, key);
        if (!json_object_get(curves, name))
            json_object_set_new(curves, name, json_object());
        json_t *scores = json_object_get(curves, name);
        if (!json_object_get(scores, value_of(row, key)))
            json_object_set(scores, value_of(row, key),
                            json_object_get(ranking_scores(row), metric));
    }
    return curves;
}

static json_t *tabulate_curves(const json_t *results, const json_t *ranked, const char *key,
                               const GPtrArray *values)
{
    const char *metric = string_at(results, "metric");
    g_autoptr(json_t) every_curve = trace_curves(ranked, key, metric, FALSE);
    g_autoptr(json_t) best_curves = trace_curves(ranked, key, metric, TRUE);
    gboolean best_only = json_object_size(every_curve) > MOST_CURVES_TO_READ &&
                         json_object_size(best_curves) < json_object_size(every_curve);
    json_t *curves = best_only ? best_curves : every_curve;

    g_autofree char *title =
        g_strconcat(key, best_only ? ", with the other keys at their best" : "", NULL);
    json_t *table = table_new(title, COLUMNS(key));
    json_object_set_new(table, "style", json_string("curves"));
    json_object_set_new(table, "y", json_string(name_metric(metric)));
    for (size_t i = 0; i < values->len; i++)
        row_add_string(table_add_row(table), g_strdup(values->pdata[i]));
    const char *name;
    const json_t *scores;
    json_object_foreach (curves, name, scores) {
        row_add_string(json_object_get(table, "columns"), g_strdup(name));
        for (size_t i = 0; i < values->len; i++)
            row_add(table_row(table, i), json_object_get(scores, values->pdata[i]));
    }
    return table;
}

json_t *sweep_curves(const json_t *results)
{
    json_t *tables = json_array();
    g_autoptr(json_t) ranked = rank_rows(results);
    g_autoptr(json_t) keys = swept_keys(ranked);
    const char *key;
    const json_t *value;
    json_object_foreach (keys, key, value) {
        g_autoptr(GPtrArray) values = list_values(results, key);
        if (values->len > 1)
            json_array_append_new(tables, tabulate_curves(results, ranked, key, values));
    }
    return tables;
}
