/* Builds the leaderboard that every renderer draws. */
#include "leaderboard.h"
#include "text.h"

static int compare_ranks(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    double difference =
        number_at(*(json_t *const *)left, "rank") - number_at(*(json_t *const *)right, "rank");
    return (difference > 0) - (difference < 0);
}

static json_t *rank_every_row(const json_t *results)
{
    return sorted_array(json_object_get(results, "results"), compare_ranks, NULL);
}

static json_t *without_idle_keys(json_t *row)
{
    json_t *copy = json_copy(row);
    json_t *setting = json_copy(json_object_get(row, "setting"));
    const json_t *idle = json_object_get(row, "unaffected_by");
    for (size_t i = 0; i < json_array_size(idle); i++)
        json_object_del(setting, string_of(json_array_get(idle, i)));
    json_object_set_new(copy, "setting", setting);
    return copy;
}

/* Unrelated runs may have steps of one name, but their scores differ. */
static char *identify(const json_t *row)
{
    g_autofree char *name = name_row(row);
    return g_strdup_printf("%s %a %a", name, number_at(row, "accuracy"),
                           number_at(row, "macro_f1"));
}

json_t *rank_rows(const json_t *results)
{
    g_autoptr(json_t) rows = rank_every_row(results);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *ranked = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autoptr(json_t) row = without_idle_keys(json_array_get(rows, i));
        if (json_array_size(json_object_get(row, "unaffected_by")) &&
            !g_hash_table_add(seen, identify(row)))
            continue;
        json_array_append(ranked, row);
        json_object_set_new(row, "rank", json_integer((json_int_t)json_array_size(ranked)));
    }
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

/* ---- Cells ---- */

typedef struct Column Column;
/* Returns a new reference, or NULL where the row has no such value. */
typedef json_t *(*CellMaker)(const json_t *row, const Column *column);

struct Column {
    CellMaker make;
    const char *parent; /* the member of the row that holds `key`, or NULL for the row itself */
    const char *key;
    char *(*format)(double value);
};

static json_t *find_value(const json_t *row, const Column *column, const char *suffix)
{
    g_autofree char *key = g_strconcat(column->key, suffix, NULL);
    json_t *value =
        json_object_get(column->parent ? json_object_get(row, column->parent) : row, key);
    return json_is_null(value) ? NULL : value;
}

static json_t *plain_cell(const json_t *row, const Column *column)
{
    return json_incref(find_value(row, column, ""));
}

static json_t *formatted_cell(const json_t *row, const Column *column)
{
    const json_t *value = find_value(row, column, "");
    g_autofree char *text = value ? column->format(json_number_value(value)) : NULL;
    return json_string(text);
}

static json_t *score_cell(const json_t *row, const Column *column)
{
    const json_t *score = find_value(row, column, ""), *spread = find_value(row, column, "_sd");
    if (score && spread)
        return json_sprintf("%.4f ± %.3f", json_number_value(score), json_number_value(spread));
    return score ? json_sprintf("%.4f", json_number_value(score)) : NULL;
}

static json_t *short_score_cell(const json_t *row, const Column *column)
{
    const json_t *score = find_value(row, column, "");
    return score ? json_sprintf("%.3f", json_number_value(score)) : NULL;
}

static json_t *short_spread_cell(const json_t *row, const Column *column)
{
    const json_t *score = find_value(row, column, ""), *spread = find_value(row, column, "_sd");
    return score && spread
               ? json_sprintf("%.3f±%.3f", json_number_value(score), json_number_value(spread))
               : short_score_cell(row, column);
}

static json_t *low_cell(const json_t *row, const Column *column)
{
    return json_incref(json_array_get(find_value(row, column, "_interval"), 0));
}

static json_t *high_cell(const json_t *row, const Column *column)
{
    return json_incref(json_array_get(find_value(row, column, "_interval"), 1));
}

static json_t *spread_cell(const json_t *row, const Column *column)
{
    return json_incref(find_value(row, column, "_sd"));
}

static json_t *interval_cell(const json_t *row, const Column *column)
{
    g_autoptr(json_t) low = low_cell(row, column);
    g_autoptr(json_t) high = high_cell(row, column);
    return low ? json_sprintf("%.3f–%.3f", json_number_value(low), json_number_value(high)) : NULL;
}

static char *format_p_value(double value)
{
    return value < 0.001 ? g_strdup("<0.001") : g_strdup_printf("%.3f", value);
}

/* ---- Columns ---- */

typedef struct {
    json_t *table;
    const json_t *rows;
} Builder;

/* Adds nothing when no row has a value for the column. */
static void add_column(const Builder *builder, const char *heading, Column column)
{
    g_autoptr(json_t) cells = json_array();
    gboolean any = FALSE;
    for (size_t i = 0; i < json_array_size(builder->rows); i++) {
        g_autoptr(json_t) cell = column.make(json_array_get(builder->rows, i), &column);
        any |= cell != NULL;
        row_add(cells, cell);
    }
    if (!any)
        return;
    json_t *table = builder->table;
    json_array_append_new(json_object_get(table, "columns"), json_string(heading));
    json_array_append(json_object_get(table, "figures"), json_boolean(column.make != plain_cell));
    for (size_t i = 0; i < json_array_size(cells); i++)
        row_add(table_row(table, i), json_array_get(cells, i));
}

static void add_member(const Builder *builder, const char *key)
{
    add_column(builder, key, (Column){.make = plain_cell, .key = key});
}

static gboolean rows_differ_in(const json_t *rows, const char *key)
{
    for (size_t i = 1; i < json_array_size(rows); i++)
        if (!json_equal(json_object_get(json_array_get(rows, i), key),
                        json_object_get(json_array_get(rows, 0), key)))
            return TRUE;
    return FALSE;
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

static void add_names(const Builder *builder, LeaderboardForm form)
{
    if (form != LEADERBOARD_PAPER)
        add_member(builder, "rank");
    if (form == LEADERBOARD_RAW || names_repeat(builder->rows))
        add_member(builder, "run");
    add_member(builder, "name");
    if (form == LEADERBOARD_RAW ||
        (form == LEADERBOARD_WIDE && rows_differ_in(builder->rows, "plugin")))
        add_member(builder, "plugin");
    g_autoptr(json_t) keys = swept_keys(builder->rows);
    const char *key;
    const json_t *value;
    json_object_foreach (keys, key, value)
        add_column(builder, key, (Column){.make = plain_cell, .parent = "setting", .key = key});
}

static void add_raw_figures(const Builder *builder, const json_t *results)
{
    static const struct {
        const char *prefix, *suffix, *parent;
        CellMaker make;
    } figures[] = {
        {"", "", NULL, plain_cell},
        {"", "_sd", NULL, spread_cell},
        {"", "_low", NULL, low_cell},
        {"", "_high", NULL, high_cell},
        {"validation_", "", "validation", plain_cell},
        {"validation_", "_sd", "validation", spread_cell},
    };
    g_autofree const char **metrics = list_metrics(results);
    for (size_t metric = 0; metrics[metric]; metric++)
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
            g_autofree char *heading =
                g_strconcat(figures[i].prefix, metrics[metric], figures[i].suffix, NULL);
            add_column(builder, heading,
                       (Column){.make = figures[i].make,
                                .parent = figures[i].parent,
                                .key = metrics[metric]});
        }
    for (const char *const *key =
             COLUMNS("p_value", "items", "train_seconds", "items_per_second", "model_bytes");
         *key; key++)
        add_member(builder, *key);
}

static void add_quantity(const Builder *builder, const char *heading, const char *key,
                         char *(*format)(double))
{
    add_column(builder, heading, (Column){.make = formatted_cell, .key = key, .format = format});
}

static void add_figures(const Builder *builder, const json_t *results, LeaderboardForm form)
{
    const char *ranking = string_at(results, "metric");
    const char *chosen_on = string_at(results, "chosen_on");
    g_autofree char *validation =
        g_strdup_printf("%s %s", *chosen_on ? chosen_on : "validation", name_metric(ranking));
    add_column(builder, validation,
               (Column){.make = score_cell, .parent = "validation", .key = ranking});
    g_autofree const char **metrics = list_metrics(results);
    for (size_t i = 0; metrics[i]; i++) {
        add_column(builder, name_metric(metrics[i]),
                   (Column){.make = score_cell, .key = metrics[i]});
        if (form == LEADERBOARD_WIDE || g_str_equal(metrics[i], ranking))
            add_column(builder, "95% CI", (Column){.make = interval_cell, .key = metrics[i]});
    }
    add_quantity(builder, "p", "p_value", format_p_value);
    add_quantity(builder, "train", "train_seconds", format_seconds);
    add_quantity(builder, "items/s", "items_per_second", format_count);
    add_quantity(builder, "size", "model_bytes", format_bytes);
}

static void add_paper_figures(const Builder *builder, const json_t *results)
{
    const char *ranking = string_at(results, "metric");
    g_autofree const char **metrics = list_metrics(results);
    for (const char **metric = metrics; *metric; metric++) {
        gboolean ranks = g_str_equal(*metric, ranking);
        add_column(builder, g_str_equal(*metric, "accuracy") ? "acc." : name_metric(*metric),
                   (Column){.make = ranks ? short_spread_cell : short_score_cell, .key = *metric});
        if (ranks)
            add_column(builder, "95% CI", (Column){.make = interval_cell, .key = *metric});
    }
    add_quantity(builder, "p", "p_value", format_p_value);
}

json_t *leaderboard_new(const json_t *results, LeaderboardForm form)
{
    g_autoptr(json_t) rows = form == LEADERBOARD_RAW ? rank_every_row(results) : rank_rows(results);
    Builder builder = {.table = table_new("", (const char *[]){NULL}), .rows = rows};
    json_object_set_new(builder.table, "figures", json_array());
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_add_row(builder.table);
    add_names(&builder, form);
    if (form == LEADERBOARD_RAW)
        add_raw_figures(&builder, results);
    else if (form == LEADERBOARD_PAPER)
        add_paper_figures(&builder, results);
    else
        add_figures(&builder, results, form);
    return builder.table;
}

/* ---- The caption ---- */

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

static size_t count_having(const json_t *rows, const char *key)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += json_object_get(json_array_get(rows, i), key) != NULL;
    return count;
}

static void explain_columns(GString *caption, const json_t *results, const json_t *rows,
                            LeaderboardForm form)
{
    const json_t *best = json_array_get(rows, 0);
    gboolean compares = json_array_size(rows) > 1;
    g_string_append_printf(caption, "Scored on %s", name_data(string_at(results, "scored_on")));
    if (!rows_differ_in(rows, "items"))
        g_string_append_printf(caption, " (%.0f items)", number_at(best, "items"));
    if (compares)
        g_string_append_printf(
            caption, " and ranked by %s%s",
            g_str_equal(string_at(results, "direction"), "minimize") ? "the lowest " : "",
            name_metric(string_at(results, "metric")));
    gboolean is_validated = *string_at(results, "chosen_on") && count_having(rows, "validation");
    if (compares && is_validated)
        g_string_append_printf(caption, " on %s", name_ranking_data(results));
    g_string_append_c(caption, '.');
    if (is_validated && count_having(rows, "validation") < json_array_size(rows))
        g_string_append(caption, " Files of predictions are placed by their test scores.");
    if (json_object_get(best, "folds") ||
        (form != LEADERBOARD_PAPER && json_object_get(ranking_scores(best), "folds")))
        g_string_append(caption, " ± is the standard deviation over folds.");
    g_string_append_printf(caption, " CI is a bootstrap interval over sentences%s.",
                           compares ? "; p is a paired test of the scores against the first row's"
                                    : "");
}

char *leaderboard_caption(const json_t *results, LeaderboardForm form)
{
    g_autoptr(json_t) rows = rank_rows(results);
    GString *caption = g_string_new(NULL);
    if (json_array_size(rows))
        explain_columns(caption, results, rows, form);
    const json_t *winner = find_winner(results);
    if (winner && number_at(winner, "rank") > 1 && form != LEADERBOARD_PAPER) {
        g_autofree char *name = name_row(winner);
        g_string_append_printf(
            caption, " The winner is %s, since %s.", name,
            g_str_equal(string_at(json_array_get(rows, 0), "plugin"), "predictions")
                ? "a file of predictions is no model"
                : "the config names its output");
    }
    if (number_at(results, "settings_done") < number_at(results, "settings"))
        g_string_append_printf(caption, " Only %.0f of the %.0f settings are here.",
                               number_at(results, "settings_done"), number_at(results, "settings"));
    return g_strchug(g_string_free(caption, FALSE));
}
