#include "results.h"

#include "bootstrap.h"
#include "seeds.h"

#include <lidkit/lidkit.h>
#include <math.h>

/* With many settings and labels, the counts of each label would outweigh the rest. */
static json_t *shorten_summary(const json_t *sets)
{
    json_t *shortened = json_array();
    for (size_t i = 0; i < json_array_size(sets); i++) {
        json_t *set = json_copy(json_array_get(sets, i));
        json_object_del(set, "labels");
        json_array_append_new(shortened, set);
    }
    return shortened;
}

json_t *lk_record_new(const LkRecordHeading *heading)
{
    return json_pack("{si sI ss ss ss ss? so so* s[] s[]}", "format", LK_RESULTS_FORMAT, "setting",
                     (json_int_t)heading->setting, "metric", heading->metric, "direction",
                     heading->lowest_is_best ? "minimize" : "maximize", "scored_on",
                     heading->scored_on, "chosen_on", heading->chosen_on, "data",
                     shorten_summary(heading->data_summary), "items", heading->items, "entries",
                     "warnings");
}

void lk_record_add_row(json_t *record, json_t *row, json_t *resamples, gboolean may_win)
{
    json_object_set(row, "setting_number", json_object_get(record, "setting"));
    json_array_append_new(
        json_object_get(record, "entries"),
        json_pack("{sO sO sb}", "row", row, "resamples", resamples, "may_win", may_win));
}

gboolean lk_record_is_sound(const json_t *record, size_t setting)
{
    json_t *entries;
    json_int_t number;
    const char *text;
    if (json_unpack_ex((json_t *)record, NULL, 0, "{sI ss ss so s[]}", "setting", &number, "metric",
                       &text, "scored_on", &text, "entries", &entries, "warnings") != 0 ||
        number != (json_int_t)setting)
        return FALSE;
    double score;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (json_unpack(json_array_get(entries, i), "{s{ss sF sF sI}}", "row", "name", &text,
                        "accuracy", &score, "macro_f1", &score, "setting_number", &number) != 0 ||
            number != (json_int_t)setting)
            return FALSE;
    return json_array_size(entries) > 0;
}

typedef struct {
    const json_t *entry;
    json_t *row;
    size_t index;
    double score;       /* the one that ranks */
    double own_score;   /* the one that the row shows */
    gboolean is_placed; /* see place_unvalidated() */
} Ranked;

static int by_score(const void *left, const void *right)
{
    const Ranked *first = left;
    const Ranked *second = right;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
    if (first->is_placed != second->is_placed)
        return first->is_placed ? -1 : 1;
    if (first->is_placed && first->own_score != second->own_score)
        return first->own_score > second->own_score ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* What all the records have under `key`, or `otherwise` if they differ. */
static const char *common_string(const json_t *records, const char *key, const char *otherwise)
{
    const char *common = json_string_value(json_object_get(json_array_get(records, 0), key));
    for (size_t i = 1; i < json_array_size(records); i++)
        if (g_strcmp0(common,
                      json_string_value(json_object_get(json_array_get(records, i), key))) != 0)
            return otherwise;
    return common;
}

/* Higher is better, and a score that is undefined is the worst. */
static double merit(const json_t *scores, const char *metric, gboolean lowest_is_best)
{
    if (!json_is_number(json_object_get(scores, metric)))
        return -INFINITY;
    return lowest_is_best ? -number_at(scores, metric) : number_at(scores, metric);
}

static GArray *list_rows(const json_t *entries, size_t first_index, const char *metric,
                         gboolean lowest_is_best, gboolean is_choosing)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (size_t i = 0; i < json_array_size(entries); i++) {
        Ranked ranked = {.entry = json_array_get(entries, i), .index = first_index + i};
        ranked.row = json_object_get(ranked.entry, "row");
        const json_t *validation = json_object_get(ranked.row, "validation");
        ranked.score =
            merit(is_choosing && validation ? validation : ranked.row, metric, lowest_is_best);
        ranked.own_score = merit(ranked.row, metric, lowest_is_best);
        g_array_append_val(rows, ranked);
    }
    return rows;
}

/* Predictions for the test data have no score on the data that ranks the other rows. They go before
 * the first row whose test score they beat. */
static void place_unvalidated(GArray *rows)
{
    Ranked *all = (Ranked *)rows->data, *end = all + rows->len;
    for (Ranked *placed = all; placed < end; placed++) {
        if (!json_is_null(json_object_get(placed->row, "model_bytes")))
            continue;
        double score = -INFINITY;
        for (const Ranked *other = all; other < end; other++) {
            if (!json_object_get(other->row, "validation"))
                continue;
            placed->is_placed = TRUE;
            if (other->own_score < placed->own_score)
                score = fmax(score, other->score);
        }
        placed->score = placed->is_placed ? score : placed->score;
    }
}

static void add_once(json_t *array, json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return;
    json_array_append(array, value);
}

static void add_warning(json_t *warnings, const char *text)
{
    g_autoptr(json_t) warning = json_string(text);
    if (warning)
        add_once(warnings, warning);
}

static json_t *test_against(const Ranked *best, const Ranked *other, const char *metric,
                            json_t *warnings)
{
    if (!json_is_number(json_object_get(other->row, metric))) {
        g_autofree char *text = g_strdup_printf("%s is undefined for some rows", metric);
        add_warning(warnings, text);
        return json_null();
    }
    if (other == best || !json_is_number(json_object_get(best->row, metric)))
        return json_null();
    json_t *p_value = lk_paired_test(json_object_get(best->entry, "resamples"),
                                     json_object_get(other->entry, "resamples"), metric,
                                     number_at(best->row, metric) - number_at(other->row, metric));
    if (json_is_null(p_value))
        add_warning(warnings, "some rows were scored on other items than the best, so they are not "
                              "tested against it");
    return p_value;
}

/* Returns the winner's index among the results, or null. */
static json_t *rank_rows(GArray *rows, const char *metric, json_t *warnings)
{
    g_array_sort(rows, by_score);
    json_t *winner = json_null();
    const Ranked *best = (const Ranked *)rows->data;
    for (const Ranked *ranked = best; ranked < best + rows->len; ranked++) {
        json_object_set_new(ranked->row, "rank", json_integer(ranked - best + 1));
        json_object_set_new(ranked->row, "p_value", test_against(best, ranked, metric, warnings));
        if (json_is_null(winner) && json_is_true(json_object_get(ranked->entry, "may_win")))
            winner = json_integer((json_int_t)ranked->index);
    }
    return winner;
}

/* Adds the rows of records that were scored on one data set to the results. Returns what is said of
 * their ranking. */
static json_t *rank_records(json_t *results, const json_t *records)
{
    const char *metric = json_string_value(json_object_get(results, "metric"));
    gboolean lowest_is_best =
        g_str_equal(json_string_value(json_object_get(results, "direction")), "minimize");
    const char *scored_on = common_string(records, "scored_on", "mixed");
    const char *chosen_on = common_string(records, "chosen_on", NULL);
    json_t *all_rows = json_object_get(results, "results");
    g_autoptr(json_t) entries = lk_entries_over_seeds(records);
    g_autoptr(GArray) rows =
        list_rows(entries, json_array_size(all_rows), metric, lowest_is_best, chosen_on != NULL);
    if (chosen_on)
        place_unvalidated(rows);
    for (guint i = 0; i < rows->len; i++)
        json_array_append(all_rows, g_array_index(rows, Ranked, i).row);
    g_autoptr(json_t) winner =
        rows->len ? rank_rows(rows, metric, json_object_get(results, "warnings")) : json_null();
    return json_pack("{ss ss? sO}", "scored_on", scored_on ? scored_on : "test", "chosen_on",
                     chosen_on, "winner", chosen_on ? winner : json_null());
}

/* The results without their rows. */
static json_t *describe_records(const json_t *records, size_t settings, json_t *warnings)
{
    const char *metric = common_string(records, "metric", NULL);
    gboolean lowest_is_best =
        metric && g_strcmp0(common_string(records, "direction", NULL), "minimize") == 0;
    json_t *data = json_array();
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *sets = json_object_get(json_array_get(records, i), "data");
        for (size_t j = 0; j < json_array_size(sets); j++)
            add_once(data, json_array_get(sets, j));
        const json_t *own = json_object_get(json_array_get(records, i), "warnings");
        for (size_t j = 0; j < json_array_size(own); j++)
            add_warning(warnings, json_string_value(json_array_get(own, j)));
    }
    return json_pack("{si ss ss ss ss? sn sn sI sI sO so s[] s[]}", "format", LK_RESULTS_FORMAT,
                     "lidkit", lk_version(), "metric", metric ? metric : "macro_f1", "direction",
                     lowest_is_best ? "minimize" : "maximize", "scored_on",
                     common_string(records, "scored_on", "mixed"), "chosen_on", "winner",
                     "settings", (json_int_t)settings, "settings_done",
                     (json_int_t)json_array_size(records), "warnings", warnings, "data", data,
                     "configs", "results");
}

json_t *lk_results_new(const json_t *records, size_t settings, json_t *warnings)
{
    json_t *results = describe_records(records, settings, warnings);
    json_object_update_new(results, rank_records(results, records));
    return results;
}

json_t *lk_results_by_data_set(json_t *records_by_name, size_t settings, json_t *warnings)
{
    g_autoptr(json_t) all = json_array();
    const char *name;
    json_t *records;
    json_object_foreach (records_by_name, name, records)
        json_array_extend(all, records);
    if (json_object_size(records_by_name) < 2)
        return lk_results_new(all, settings, warnings);

    json_t *results = describe_records(all, settings, warnings);
    const json_t *rows = json_object_get(results, "results");
    json_t *data_sets = json_array();
    json_object_foreach (records_by_name, name, records) {
        size_t first = json_array_size(rows);
        json_t *data_set = json_pack("{ss}", "name", name);
        json_object_update_new(data_set, rank_records(results, records));
        json_array_append_new(data_sets, data_set);
        for (size_t i = first; i < json_array_size(rows); i++)
            json_object_set_new(json_array_get(rows, i), "data_set", json_string(name));
    }
    json_object_set_new(results, "data_sets", data_sets);
    return results;
}

void lk_results_add_config(json_t *results, const char *folder, const char *text)
{
    json_array_append_new(
        json_object_get(results, "configs"),
        json_pack("{so so}", "run", lk_json_string(folder), "text", lk_json_string(text)));
}

const json_t *lk_results_winner(const json_t *results)
{
    const json_t *winner = json_object_get(results, "winner");
    return json_is_integer(winner) ? json_array_get(json_object_get(results, "results"),
                                                    (size_t)json_integer_value(winner))
                                   : NULL;
}
