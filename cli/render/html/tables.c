/* Tables, plain or with bars. */
#include "html.h"

#include <string.h>

enum { LONG_TABLE_ROWS = 30, LONG_TEXT_BYTES = 32 };

void html(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

void append_heading_cells(GString *out, const json_t *table)
{
    for (size_t column = 0; column < table_columns(table); column++)
        html(out, "<th class=\"%s\" dir=\"auto\">%s</th>",
             column_is_numeric(table, column) ? "number" : "text", table_heading(table, column));
}

static gboolean is_share(const json_t *cell)
{
    return json_is_real(cell) && json_real_value(cell) >= 0 && json_real_value(cell) <= 1;
}

void append_row_cells(GString *out, const json_t *table, size_t row)
{
    for (size_t column = 0; column < table_columns(table); column++) {
        const json_t *cell = table_cell(table, row, column);
        g_autofree char *text = format_cell(cell);
        if (column && is_share(cell) && table_has_style(table, "bars"))
            html(out, "<td class=\"number bar\" style=\"--share:%.3f\">%s</td>",
                 json_real_value(cell), text);
        else if (json_is_number(cell) || column_holds_figures(table, column))
            html(out, "<td class=\"number\">%s</td>", text);
        else
            html(out, "<td class=\"text%s\" dir=\"auto\">%s</td>",
                 strlen(text) > LONG_TEXT_BYTES ? " long" : "", text);
    }
}

static void append_rows_in_order(GString *out, const json_t *table, const size_t *order)
{
    html(out, "<div class=\"scroll\"><table>\n<thead><tr>");
    append_heading_cells(out, table);
    html(out, "</tr></thead>\n");
    for (size_t i = 0; i < table_rows(table); i++) {
        g_string_append(out, "<tr>");
        append_row_cells(out, table, order ? order[i] : i);
        g_string_append(out, "</tr>\n");
    }
    html(out, "</table></div>\n");
}

void append_table(GString *out, const json_t *table)
{
    append_rows_in_order(out, table, NULL);
}

typedef struct {
    const json_t *table;
    size_t column;
} SortKey;

static int lower_first(const void *left, const void *right, void *data)
{
    const SortKey *key = data;
    double difference =
        json_number_value(table_cell(key->table, *(const size_t *)left, key->column)) -
        json_number_value(table_cell(key->table, *(const size_t *)right, key->column));
    return (difference > 0) - (difference < 0);
}

/* A long table scrolls, so the rows that need attention go first: the lowest in its last bar. */
void append_bars(GString *out, const json_t *table)
{
    SortKey key = {table, 0};
    for (size_t column = 1; column < table_columns(table); column++)
        if (is_share(table_cell(table, 0, column)))
            key.column = column;
    if (table_rows(table) <= LONG_TABLE_ROWS || key.column == 0) {
        append_table(out, table);
        return;
    }
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t row = 0; row < table_rows(table); row++)
        g_array_append_val(order, row);
    g_array_sort_with_data(order, lower_first, &key);
    html(out, "<p class=\"note\">%zu rows, from the lowest <bdi>%s</bdi>.</p>\n", table_rows(table),
         table_heading(table, key.column));
    append_rows_in_order(out, table, (const size_t *)order->data);
}
