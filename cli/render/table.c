/* Reads and builds tables. */
#include "table.h"

#include <math.h>

json_t *parse_document(const char *json, GError **error)
{
    json_error_t fault;
    json_t *document = json_loads(json, JSON_ALLOW_NUL, &fault);
    if (!document)
        lk_fail(error, LK_ERROR_DATA, "cannot read the results: %s", fault.text);
    return document;
}

const char *string_of(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

const char *string_at(const json_t *object, const char *key)
{
    return string_of(json_object_get(object, key));
}

double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

char *join_strings(const json_t *array, const char *separator)
{
    GString *joined = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(array); i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "",
                               string_of(json_array_get(array, i)));
    return g_string_free(joined, FALSE);
}

typedef struct {
    double key;
    json_t *value;
} Keyed;

static int compare_keys(const void *left, const void *right)
{
    double first = ((const Keyed *)left)->key, second = ((const Keyed *)right)->key;
    return (first > second) - (first < second);
}

json_t *sorted_by(const json_t *array, SortKey key, const void *data)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(Keyed));
    for (size_t i = 0; i < json_array_size(array); i++) {
        Keyed keyed = {key(json_array_get(array, i), data), json_array_get(array, i)};
        g_array_append_val(order, keyed);
    }
    g_array_sort(order, compare_keys);
    json_t *sorted = json_array();
    for (size_t i = 0; i < order->len; i++)
        json_array_append(sorted, g_array_index(order, Keyed, i).value);
    return sorted;
}

json_t *table_new(const char *title, const char *const *columns)
{
    json_t *headings = json_array();
    for (; *columns; columns++)
        json_array_append_new(headings, json_string(*columns));
    return json_pack("{ss ss so s[]}", "title", title, "style", "plain", "columns", headings,
                     "rows");
}

json_t *table_of_objects(const char *title, const json_t *objects, const char *const *keys)
{
    json_t *table = table_new(title, keys);
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *row = table_add_row(table);
        for (const char *const *key = keys; *key; key++)
            row_add(row, json_object_get(json_array_get(objects, i), *key));
    }
    return table;
}

json_t *table_add_row(json_t *table)
{
    json_t *row = json_array();
    json_array_append_new(json_object_get(table, "rows"), row);
    return row;
}

void row_add(json_t *row, const json_t *value)
{
    json_array_append(row, value ? (json_t *)value : json_null());
}

void row_add_string(json_t *row, char *text)
{
    json_array_append_new(row, json_string(text));
    g_free(text);
}

void table_keep_rows(json_t *table, size_t count)
{
    while (table_rows(table) > count)
        json_array_remove(json_object_get(table, "rows"), table_rows(table) - 1);
}

size_t table_columns(const json_t *table)
{
    return json_array_size(json_object_get(table, "columns"));
}

size_t table_rows(const json_t *table)
{
    return json_array_size(json_object_get(table, "rows"));
}

const char *table_heading(const json_t *table, size_t column)
{
    return string_of(json_array_get(json_object_get(table, "columns"), column));
}

json_t *table_row(const json_t *table, size_t row)
{
    return json_array_get(json_object_get(table, "rows"), row);
}

const json_t *table_cell(const json_t *table, size_t row, size_t column)
{
    return json_array_get(table_row(table, row), column);
}

gboolean table_has_style(const json_t *table, const char *style)
{
    return g_str_equal(string_at(table, "style"), style);
}

gboolean column_holds_figures(const json_t *table, size_t column)
{
    return json_is_true(json_array_get(json_object_get(table, "figures"), column));
}

gboolean column_is_numeric(const json_t *table, size_t column)
{
    if (column_holds_figures(table, column))
        return TRUE;
    for (size_t row = 0; row < table_rows(table); row++)
        if (json_is_number(table_cell(table, row, column)))
            return TRUE;
    return FALSE;
}

static char *format_real(double value)
{
    double size = fabs(value);
    if (size != 0 && (size < 1e-4 || size >= 1e15))
        return g_strdup_printf("%.1e", value);
    return g_strdup_printf("%.*f", size < 1000 ? 4 : 0, value);
}

/* A space at either end of an n-gram would not be seen, also after a prefix such as "chars: ". */
static char *format_string(const json_t *cell)
{
    GString *text = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(json_string_value(cell), json_string_length(cell));
    for (const char *at = valid; *at; at++)
        if (*at == ' ' && (at == valid || !at[1] || g_str_has_suffix(text->str, ": ")))
            g_string_append(text, "␣");
        else
            g_string_append_c(text, *at);
    return g_string_free(text, FALSE);
}

json_t *mark_as_best(json_t *text)
{
    return json_pack("{sO}", "best", text);
}

gboolean is_marked_as_best(const json_t *cell)
{
    return json_object_get(cell, "best") != NULL;
}

char *format_cell(const json_t *cell)
{
    if (is_marked_as_best(cell))
        cell = json_object_get(cell, "best");
    if (json_is_string(cell))
        return format_string(cell);
    if (json_is_integer(cell))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(cell));
    if (json_is_real(cell))
        return format_real(json_real_value(cell));
    return g_strdup(json_is_true(cell) ? "yes" : json_is_false(cell) ? "no" : "");
}

char *format_metric(const json_t *value)
{
    double number = json_number_value(value);
    return number > 1 && number == floor(number) ? g_strdup_printf("%.0f", number)
                                                 : format_cell(value);
}

gboolean is_share(const json_t *cell)
{
    return json_is_real(cell) && json_real_value(cell) >= 0 && json_real_value(cell) <= 1;
}

static double lowest_first(const json_t *row, const void *column)
{
    return json_number_value(json_array_get(row, *(const size_t *)column));
}

static double highest_first(const json_t *row, const void *column)
{
    return -lowest_first(row, column);
}

json_t *lowest_bars_first(const json_t *table, const char **heading)
{
    size_t last_bar = 0;
    for (size_t column = 1; column < table_columns(table); column++)
        if (is_share(table_cell(table, 0, column)))
            last_bar = column;
    if (!table_has_style(table, "bars") || table_rows(table) <= LONG_TABLE_ROWS || last_bar == 0)
        return NULL;
    *heading = table_heading(table, last_bar);
    json_t *sorted = json_copy((json_t *)table);
    json_object_set_new(sorted, "rows",
                        sorted_by(json_object_get(table, "rows"), lowest_first, &last_bar));
    return sorted;
}

gboolean on_diagonal(const json_t *heat_map, size_t row, size_t column)
{
    return g_str_equal(string_of(table_cell(heat_map, row, 0)), table_heading(heat_map, column));
}

json_t *largest_off_diagonal(const json_t *heat_map, size_t limit)
{
    g_autoptr(json_t) counts = json_array();
    for (size_t row = 0; row < table_rows(heat_map); row++)
        for (size_t column = 1; column < table_columns(heat_map); column++) {
            const json_t *count = table_cell(heat_map, row, column);
            if (json_number_value(count) > 0 && !on_diagonal(heat_map, row, column))
                json_array_append_new(counts, json_pack("[OsO]", table_cell(heat_map, row, 0),
                                                        table_heading(heat_map, column), count));
        }

    /* A corner such as "gold \ predicted" names both axes. */
    g_auto(GStrv) axes = g_strsplit(table_heading(heat_map, 0), " \\ ", 2);
    gboolean named = g_strv_length(axes) == 2;
    g_autofree char *title =
        g_strdup_printf("%s: the largest counts off the diagonal", string_at(heat_map, "title"));
    json_t *table =
        table_new(title, COLUMNS(named ? axes[0] : "row", named ? axes[1] : "column", "count"));
    json_object_set_new(table, "rows", sorted_by(counts, highest_first, &(size_t){2}));
    table_keep_rows(table, limit);
    return table;
}
