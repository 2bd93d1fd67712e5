#include "results.h"

#include "metrics.h"

json_t *lk_record_new(const LkRecordHeading *heading)
{
    return json_pack("{si sI ss ss ss? s[] s[]}", "format", LK_RESULTS_FORMAT, "setting",
                     (json_int_t)heading->setting, "metric", heading->metric, "scored_on",
                     heading->scored_on, "chosen_on", heading->chosen_on, "entries", "warnings");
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
    double score; /* the one that ranks */
} Ranked;

static int by_score(const void *left, const void *right)
{
    const Ranked *first = left;
    const Ranked *second = right;
    if (first->score != second->score)
        return first->score > second->score ? -1 : 1;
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

static GArray *list_rows(const json_t *records, const char *metric, gboolean is_choosing)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *entries = json_object_get(json_array_get(records, i), "entries");
        for (size_t j = 0; j < json_array_size(entries); j++) {
            Ranked ranked = {.entry = json_array_get(entries, j), .index = rows->len};
            ranked.row = json_object_get(ranked.entry, "row");
            const json_t *validation = json_object_get(ranked.row, "validation");
            ranked.score = number_at(is_choosing && validation ? validation : ranked.row, metric);
            g_array_append_val(rows, ranked);
        }
    }
    return rows;
}

static void add_warning(json_t *warnings, json_t *warning)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_equal(json_array_get(warnings, i), warning))
            return;
    if (json_is_string(warning))
        json_array_append(warnings, warning);
}

/* Returns the winner's index, or null. */
static json_t *rank_rows(GArray *rows, const char *metric, json_t *warnings)
{
    g_array_sort(rows, by_score);
    json_t *winner = json_null();
    const Ranked *best = (const Ranked *)rows->data;
    for (const Ranked *ranked = best; ranked < best + rows->len; ranked++) {
        json_t *p_value = ranked == best
                              ? json_null()
                              : lk_metrics_paired_test(
                                    json_object_get(best->entry, "resamples"),
                                    json_object_get(ranked->entry, "resamples"), metric,
                                    number_at(best->row, metric) - number_at(ranked->row, metric));
        if (ranked != best && json_is_null(p_value)) {
            g_autoptr(json_t) warning =
                json_string("some rows were scored on other items than the best, so they are not "
                            "tested against it");
            add_warning(warnings, warning);
        }
        json_object_set_new(ranked->row, "rank", json_integer(ranked - best + 1));
        json_object_set_new(ranked->row, "p_value", p_value);
        if (json_is_null(winner) && json_is_true(json_object_get(ranked->entry, "may_win")))
            winner = json_integer((json_int_t)ranked->index);
    }
    return winner;
}

json_t *lk_results_new(const json_t *records, size_t settings, json_t *warnings)
{
    const char *metric = common_string(records, "metric", NULL);
    metric = metric ? metric : lk_metric_names[0];
    const char *scored_on = common_string(records, "scored_on", "mixed");
    const char *chosen_on = common_string(records, "chosen_on", NULL);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *own = json_object_get(json_array_get(records, i), "warnings");
        for (size_t j = 0; j < json_array_size(own); j++)
            add_warning(warnings, json_array_get(own, j));
    }

    g_autoptr(GArray) rows = list_rows(records, metric, chosen_on != NULL);
    json_t *results = json_array();
    for (guint i = 0; i < rows->len; i++)
        json_array_append(results, g_array_index(rows, Ranked, i).row);
    g_autoptr(json_t) winner = rows->len ? rank_rows(rows, metric, warnings) : json_null();
    return json_pack("{si ss ss ss ss? sO sI sI sO so}", "format", LK_RESULTS_FORMAT, "lidkit",
                     lk_version(), "metric", metric, "scored_on", scored_on ? scored_on : "test",
                     "chosen_on", chosen_on, "winner", chosen_on ? winner : json_null(), "settings",
                     (json_int_t)settings, "settings_done", (json_int_t)json_array_size(records),
                     "warnings", warnings, "results", results);
}

const json_t *lk_results_winner(const json_t *results)
{
    const json_t *winner = json_object_get(results, "winner");
    return json_is_integer(winner) ? json_array_get(json_object_get(results, "results"),
                                                    (size_t)json_integer_value(winner))
                                   : NULL;
}
