#include "data-sets.h"

#include <math.h>

json_t *results_on(const json_t *results, size_t data_set)
{
    json_t *own = json_array_get(data_sets_of(results), data_set);
    json_t *view = json_copy((json_t *)results);
    json_object_update(view, own);
    json_object_set(view, "data_set", json_object_get(own, "name"));
    json_object_del(view, "data_sets");
    json_object_del(view, "settings");
    return view;
}

const char *data_set_key(size_t data_set)
{
    g_autofree char *key = g_strdup_printf("%zu", data_set);
    return g_intern_string(key);
}

typedef struct {
    const char *metric;
    double sign; /* -1 where the lowest score is best */
} Order;

static double merit(const json_t *system, const char *key, const Order *order)
{
    const json_t *score = json_object_get(json_object_get(system, key), order->metric);
    return json_is_number(score) ? order->sign * json_number_value(score) : -INFINITY;
}

static double best_mean_first(const json_t *system, const void *order)
{
    return -merit(system, "mean", order);
}

static void mark_best(const json_t *systems, const char *key, const Order *order)
{
    double best = -INFINITY;
    for (size_t i = 0; i < json_array_size(systems); i++)
        best = fmax(best, merit(json_array_get(systems, i), key, order));
    for (size_t i = 0; isfinite(best) && i < json_array_size(systems); i++)
        if (merit(json_array_get(systems, i), key, order) == best)
            json_object_set_new(json_object_get(json_array_get(systems, i), key), "is_best",
                                json_true());
}

/* A system is a name with a setting. Where several runs on one data set have it, the first of each
 * data set are one system, the second another, and so on. */
static void add_data_set(json_t *systems, json_t *by_name, const json_t *results, size_t data_set)
{
    g_autoptr(json_t) view = results_on(results, data_set);
    g_autoptr(json_t) rows = list_rows(view);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i), *system;
        g_autofree char *own_name = name_row(row);
        g_autoptr(GString) name = g_string_new(own_name);
        while ((system = json_object_get(by_name, name->str)) &&
               json_object_get(system, data_set_key(data_set)))
            g_string_append_c(name, '\n');
        if (!system) {
            system = json_pack("{ss sO?}", "name", string_at(row, "name"), "setting",
                               json_object_get(row, "setting"));
            json_object_set_new(by_name, name->str, system);
            json_array_append(systems, system);
        }
        const char *runs = string_at(system, "run");
        json_object_set_new(system, "run",
                            json_sprintf("%s%s%s", runs, *runs ? ", " : "", string_at(row, "run")));
        json_object_set(system, data_set_key(data_set), row);
    }
}

json_t *list_systems(const json_t *results)
{
    const char *metric = string_at(results, "metric");
    Order order = {metric, g_str_equal(string_at(results, "direction"), "minimize") ? -1 : 1};
    g_autoptr(json_t) systems = json_array();
    g_autoptr(json_t) by_name = json_object();
    size_t count = json_array_size(data_sets_of(results));
    for (size_t data_set = 0; data_set < count; data_set++) {
        add_data_set(systems, by_name, results, data_set);
        mark_best(systems, data_set_key(data_set), &order);
    }
    for (size_t i = 0; i < json_array_size(systems); i++) {
        json_t *system = json_array_get(systems, i);
        double sum = 0;
        for (size_t data_set = 0; data_set < count; data_set++)
            sum += merit(system, data_set_key(data_set), &order);
        if (isfinite(sum))
            json_object_set_new(system, "mean",
                                json_pack("{sf}", metric, order.sign * sum / (double)count));
    }
    mark_best(systems, "mean", &order);
    return sorted_by(systems, best_mean_first, &order);
}
