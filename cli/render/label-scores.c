#include "label-scores.h"

#include "data-sets.h"

static size_t find_column(const json_t *table, const char *heading)
{
    size_t column = 0;
    while (column < table_columns(table) && !g_str_equal(table_heading(table, column), heading))
        column++;
    return column;
}

static const json_t *find_f1_table(const json_t *row)
{
    const json_t *reports = json_object_get(row, "evaluators");
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *tables = json_object_get(json_array_get(reports, i), "tables");
        for (size_t j = 0; j < json_array_size(tables); j++) {
            const json_t *table = json_array_get(tables, j);
            if (find_column(table, "label") == 0 && find_column(table, "f1") < table_columns(table))
                return table;
        }
    }
    return NULL;
}

/* Maps each label that has gold items to its F1. */
static json_t *read_f1(const json_t *row)
{
    const json_t *table = find_f1_table(row);
    size_t f1 = find_column(table, "f1"), items = find_column(table, "items");
    json_t *scores = json_object();
    for (size_t i = 0; i < table_rows(table); i++)
        if (!table_cell(table, i, items) || json_number_value(table_cell(table, i, items)) > 0)
            json_object_set(scores, string_of(table_cell(table, i, 0)),
                            (json_t *)table_cell(table, i, f1));
    return scores;
}

/* The same, as a mean over those of a row's seeds that have the label. */
static json_t *read_mean_f1(const json_t *row)
{
    const json_t *seeds = json_object_get(row, "seeds");
    json_t *means = seeds ? json_object() : read_f1(row);
    g_autoptr(json_t) counts = json_object();
    for (size_t i = 0; i < json_array_size(seeds); i++) {
        g_autoptr(json_t) own = read_f1(json_array_get(seeds, i));
        const char *label;
        const json_t *f1;
        json_object_foreach (own, label, f1) {
            double count = number_at(counts, label) + 1, mean = number_at(means, label);
            json_object_set_new(counts, label, json_real(count));
            json_object_set_new(means, label,
                                json_real(mean + (json_number_value(f1) - mean) / count));
        }
    }
    return means;
}

/* The headings count as a row, so the names of the rows become them. */
static json_t *transpose(const json_t *table, const char *corner)
{
    json_t *turned = table_new(string_at(table, "title"), COLUMNS(corner));
    for (size_t row = 0; row < table_rows(table); row++)
        row_add(json_object_get(turned, "columns"), table_cell(table, row, 0));
    for (size_t column = 1; column < table_columns(table); column++) {
        json_t *cells = table_add_row(turned);
        row_add_string(cells, g_strdup(table_heading(table, column)));
        for (size_t row = 0; row < table_rows(table); row++)
            row_add(cells, table_cell(table, row, column));
    }
    return turned;
}

static char *name_model(const json_t *row, gboolean with_run)
{
    g_autofree char *name = name_row(row);
    return with_run ? g_strconcat(string_at(row, "run"), ": ", name, NULL) : g_steal_pointer(&name);
}

json_t *label_scores_new(const json_t *results, size_t most_models)
{
    g_autoptr(json_t) ranked = data_sets_of(results) ? list_rows(results) : rank_rows(results);
    g_autoptr(json_t) by_model = json_array();
    g_autoptr(json_t) labels = json_object();
    for (size_t i = 0; i < MIN(json_array_size(ranked), most_models); i++) {
        json_array_append_new(by_model, read_mean_f1(json_array_get(ranked, i)));
        json_object_update_missing(labels, json_array_get(by_model, i));
    }
    if (json_object_size(labels) == 0)
        return NULL;

    g_autoptr(json_t) table = table_new("F1 by model and label", COLUMNS("model"));
    const char *label;
    const json_t *value;
    json_object_foreach (labels, label, value)
        row_add_string(json_object_get(table, "columns"), g_strdup(label));
    gboolean with_run = names_repeat(ranked);
    for (size_t i = 0; i < json_array_size(by_model); i++) {
        json_t *cells = table_add_row(table);
        row_add_string(cells, name_model(json_array_get(ranked, i), with_run));
        json_object_foreach (labels, label, value)
            row_add(cells, json_object_get(json_array_get(by_model, i), label));
    }
    json_t *laid_out = json_object_size(labels) > MOST_LABEL_COLUMNS ? transpose(table, "label")
                                                                     : g_steal_pointer(&table);
    json_object_set_new(laid_out, "style", json_string("bars"));
    return laid_out;
}
