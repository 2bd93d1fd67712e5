/* Builds the leaderboard that every renderer draws. */
#include "leaderboard.h"
#include "text.h"

/* ---- Cells ---- */

typedef struct Column Column;
/* Returns a new reference, or NULL where the row has no such value. */
typedef json_t *(*CellMaker)(const json_t *row, const Column *column);

struct Column {
    CellMaker make;
    const char *parent; /* the member of the row that holds `key`, or NULL for the row itself */
    const char *key;
    const char *suffix; /* NULL, or for plain_cell() what follows `key` */
    size_t index;       /* where that is an array */
    char *(*format)(double value);
    gboolean marks_best;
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
    json_t *value = find_value(row, column, column->suffix);
    return json_incref(json_is_array(value) ? json_array_get(value, column->index) : value);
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

static json_t *interval_cell(const json_t *row, const Column *column)
{
    double low, high;
    return json_unpack(find_value(row, column, "_interval"), "[FF]", &low, &high) == 0
               ? json_sprintf("%.3f–%.3f", low, high)
               : NULL;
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

static gboolean is_best(const json_t *system, const char *key)
{
    return json_is_true(json_object_get(json_object_get(system, key), "is_best"));
}

/* Adds nothing when no row has a value for the column. */
static void add_column(const Builder *builder, const char *heading, Column column)
{
    g_autoptr(json_t) cells = json_array();
    gboolean any = FALSE;
    for (size_t i = 0; i < json_array_size(builder->rows); i++) {
        g_autoptr(json_t) cell = column.make(json_array_get(builder->rows, i), &column);
        any |= cell != NULL;
        if (column.marks_best && is_best(json_array_get(builder->rows, i), column.parent))
            json_array_append_new(cells, mark_as_best(cell));
        else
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

static Builder start_table(const json_t *rows)
{
    Builder builder = {.table = table_new("", (const char *[]){NULL}), .rows = rows};
    json_object_set_new(builder.table, "figures", json_array());
    for (size_t i = 0; i < json_array_size(rows); i++)
        table_add_row(builder.table);
    return builder;
}

static void add_names(const Builder *builder, gboolean with_run, gboolean with_plugin)
{
    if (with_run || names_repeat(builder->rows))
        add_member(builder, "run");
    add_member(builder, "name");
    if (with_plugin)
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
        const char *prefix, *suffix; /* of the heading */
        Column column;
    } figures[] = {
        {"", "", {0}},
        {"", "_sd", {.suffix = "_sd"}},
        {"", "_low", {.suffix = "_interval", .index = 0}},
        {"", "_high", {.suffix = "_interval", .index = 1}},
        {"validation_", "", {.parent = "validation"}},
        {"validation_", "_sd", {.parent = "validation", .suffix = "_sd"}},
    };
    g_autofree const char **metrics = list_metrics(results);
    for (size_t metric = 0; metrics[metric]; metric++)
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
            g_autofree char *heading =
                g_strconcat(figures[i].prefix, metrics[metric], figures[i].suffix, NULL);
            Column column = figures[i].column;
            column.make = plain_cell;
            column.key = metrics[metric];
            add_column(builder, heading, column);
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

/* ---- Systems by data sets ---- */

/* A column of a table of systems is a data set's, or past those the mean's. */
static const char *heading_of(const json_t *data_sets, size_t column)
{
    const json_t *data_set = json_array_get(data_sets, column);
    return data_set ? string_at(data_set, "name") : "mean";
}

static const char *key_of(const json_t *data_sets, size_t column)
{
    return column < json_array_size(data_sets) ? data_set_key(column) : "mean";
}

/* Numbers stay numbers, so a column of its own says where a system is best. */
static void add_best_in(const Builder *builder, const json_t *data_sets)
{
    for (size_t i = 0; i < json_array_size(builder->rows); i++) {
        json_t *system = json_array_get(builder->rows, i);
        g_autoptr(json_t) headings = json_array();
        for (size_t column = 0; column <= json_array_size(data_sets); column++)
            if (is_best(system, key_of(data_sets, column)))
                json_array_append_new(headings, json_string(heading_of(data_sets, column)));
        g_autofree char *list = join_strings(headings, ", ");
        json_object_set_new(system, "best_in", json_string(list));
    }
    add_member(builder, "best_in");
}

static json_t *systems_table_new(const json_t *results, LeaderboardForm form)
{
    const char *metric = string_at(results, "metric");
    g_autoptr(json_t) systems = list_systems(results);
    Builder builder = start_table(systems);
    add_names(&builder, FALSE, FALSE);
    const json_t *data_sets = data_sets_of(results);
    gboolean is_raw = form == LEADERBOARD_RAW;
    CellMaker make = is_raw                      ? plain_cell
                     : form == LEADERBOARD_PAPER ? short_spread_cell
                                                 : score_cell;
    for (size_t i = 0; i <= json_array_size(data_sets); i++) {
        const char *key = key_of(data_sets, i);
        add_column(&builder, heading_of(data_sets, i),
                   (Column){.make = make, .parent = key, .key = metric, .marks_best = !is_raw});
        g_autofree char *spread = g_strconcat(heading_of(data_sets, i), "_sd", NULL);
        if (is_raw)
            add_column(&builder, spread,
                       (Column){.make = plain_cell, .parent = key, .key = metric, .suffix = "_sd"});
    }
    if (is_raw)
        add_best_in(&builder, data_sets);
    return builder.table;
}

json_t *leaderboard_new(const json_t *results, LeaderboardForm form)
{
    if (data_sets_of(results))
        return systems_table_new(results, form);
    g_autoptr(json_t) rows = form == LEADERBOARD_RAW ? rank_every_row(results) : rank_rows(results);
    Builder builder = start_table(rows);
    if (form != LEADERBOARD_PAPER)
        add_member(&builder, "rank");
    add_names(&builder, form == LEADERBOARD_RAW,
              form == LEADERBOARD_RAW ||
                  (form == LEADERBOARD_WIDE && rows_differ_in(rows, "plugin")));
    if (form == LEADERBOARD_RAW)
        add_raw_figures(&builder, results);
    else if (form == LEADERBOARD_PAPER)
        add_paper_figures(&builder, results);
    else
        add_figures(&builder, results, form);
    return builder.table;
}

/* ---- The caption ---- */

static size_t count_having(const json_t *rows, const char *key)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += json_object_get(json_array_get(rows, i), key) != NULL;
    return count;
}

static void explain_spread(GString *caption, const json_t *rows, gboolean shows_validation)
{
    size_t most_seeds = 0;
    gboolean has_folds = FALSE, is_even = TRUE;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        size_t seeds = json_array_size(json_object_get(row, "seeds"));
        is_even &= i == 0 || seeds == most_seeds;
        most_seeds = MAX(most_seeds, seeds);
        has_folds |= json_object_get(shows_validation ? ranking_scores(row) : row, "folds") != NULL;
    }
    if (most_seeds > 1)
        g_string_append_printf(
            caption, " Scores are means over %s%zu seeds, and ± is their standard deviation%s.",
            is_even ? "" : "up to ", most_seeds,
            has_folds ? ", or with one seed that over folds" : "");
    else if (has_folds)
        g_string_append(caption, " ± is the standard deviation over folds.");
}

static void explain_systems(GString *caption, const json_t *results, const json_t *rows)
{
    g_string_append_printf(
        caption,
        "Each system's %s on %s, and the mean of the columns. The %s of each column is marked.",
        name_metric(string_at(results, "metric")), name_data(string_at(results, "scored_on")),
        g_str_equal(string_at(results, "direction"), "minimize") ? "lowest" : "best");
    explain_spread(caption, rows, FALSE);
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
    explain_spread(caption, rows, form != LEADERBOARD_PAPER);
    g_string_append_printf(caption, " CI is a bootstrap interval over sentences%s%s.",
                           count_having(rows, "seeds") ? " and seeds" : "",
                           compares ? "; p is a paired test of the scores against the first row's"
                                    : "");
}

char *leaderboard_caption(const json_t *results, LeaderboardForm form)
{
    g_autoptr(json_t) rows = rank_rows(results);
    GString *caption = g_string_new(NULL);
    if (data_sets_of(results))
        explain_systems(caption, results, rows);
    else if (json_array_size(rows))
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
