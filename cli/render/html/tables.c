/* Tables, plain or with bars. */
#include "html.h"

#include <string.h>

enum { LONG_TEXT_BYTES = 32 };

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

void append_row_cells(GString *out, const json_t *table, size_t row)
{
    for (size_t column = 0; column < table_columns(table); column++) {
        const json_t *cell = table_cell(table, row, column);
        g_autofree char *text = format_cell(cell);
        if (column && is_share(cell) && table_has_style(table, "bars"))
            html(out, "<td class=\"number bar\" style=\"--share:%.3f\">%s</td>",
                 json_real_value(cell), text);
        else if (is_marked_as_best(cell))
            html(out, "<td class=\"number best\"><strong>%s</strong></td>", text);
        else if (json_is_number(cell) || column_holds_figures(table, column))
            html(out, "<td class=\"number\">%s</td>", text);
        else
            html(out, "<td class=\"text%s\" dir=\"auto\">%s</td>",
                 strlen(text) > LONG_TEXT_BYTES ? " long" : "", text);
    }
}

void append_table(GString *out, const json_t *table)
{
    html(out, "<div class=\"scroll\"><table>\n<thead><tr>");
    append_heading_cells(out, table);
    html(out, "</tr></thead>\n");
    for (size_t i = 0; i < table_rows(table); i++) {
        g_string_append(out, "<tr>");
        append_row_cells(out, table, i);
        g_string_append(out, "</tr>\n");
    }
    html(out, "</table></div>\n");
}

void append_bars(GString *out, const json_t *table)
{
    const char *heading;
    g_autoptr(json_t) sorted = lowest_bars_first(table, &heading);
    if (sorted)
        html(out, "<p class=\"note\">%zu rows, from the lowest <bdi>%s</bdi>.</p>\n",
             table_rows(table), heading);
    append_table(out, sorted ? sorted : table);
}
