/* Heat maps: a table of counts while they can be read, and a picture beyond that. A cell's shade
 * is its share of its row. */
#include "html.h"

#include <math.h>

enum {
    HALF_WIDTH_COLUMNS = 13,
    TABLE_COLUMNS = 25,
    LABELLED_COLUMNS = 70, /* past this, a picture is labelled only when enlarged */
    LARGEST_COUNTS = 30,
    CELL_PIXELS = 12,
    LABEL_PIXELS = 72,
    LEVEL_HEADING_CHARACTERS = 5,
};

static double count_at(const json_t *table, size_t row, size_t column)
{
    return json_number_value(table_cell(table, row, column));
}

static double row_total(const json_t *table, size_t row)
{
    double total = 0;
    for (size_t column = 1; column < table_columns(table); column++)
        total += fabs(count_at(table, row, column));
    return total;
}

/* The root keeps rare confusions visible beside a full diagonal. */
static double shade(double count, double total)
{
    return count > 0 ? 0.08 + 0.92 * sqrt(count / total) : 0;
}

static const char *cell_class(const json_t *table, size_t row, size_t column)
{
    return on_diagonal(table, row, column) ? "hit" : "miss";
}

static gboolean has_long_heading(const json_t *table)
{
    for (size_t column = 1; column < table_columns(table); column++)
        if (g_utf8_strlen(table_heading(table, column), -1) > LEVEL_HEADING_CHARACTERS)
            return TRUE;
    return FALSE;
}

static void append_count(GString *out, const json_t *table, size_t row, size_t column, double total)
{
    double count = count_at(table, row, column), heat = shade(count, total);
    g_autofree char *text = format_cell(table_cell(table, row, column));
    if (count > 0)
        html(out, "<td class=\"%s%s\" style=\"--heat:%.2f\" title=\"%.1f%% of the row\">%s</td>",
             cell_class(table, row, column), heat > 0.75 ? " dark" : "", heat, 100 * count / total,
             text);
    else
        html(out, "<td>%s</td>", text);
}

static void append_counts(GString *out, const json_t *table)
{
    html(out, "<div class=\"scroll whole\"><table class=\"heat%s\">\n<tr>",
         has_long_heading(table) ? " upright" : "");
    for (size_t column = 0; column < table_columns(table); column++)
        html(out, "<th scope=\"col\"><bdi>%s</bdi></th>", table_heading(table, column));
    html(out, "</tr>\n");
    for (size_t row = 0; row < table_rows(table); row++) {
        g_autofree char *name = format_cell(table_cell(table, row, 0));
        html(out, "<tr><th scope=\"row\"><bdi>%s</bdi></th>", name);
        double total = row_total(table, row);
        for (size_t column = 1; column < table_columns(table); column++)
            append_count(out, table, row, column, total);
        html(out, "</tr>\n");
    }
    html(out, "</table></div>\n");
}

static void append_picture_row(GString *out, const json_t *table, size_t row)
{
    g_autofree char *name = format_cell(table_cell(table, row, 0));
    html(out, "<text x=\"-4\" y=\"%zu\" text-anchor=\"end\">%s</text>", (row + 1) * CELL_PIXELS - 3,
         name);
    double total = row_total(table, row);
    for (size_t column = 1; column < table_columns(table); column++) {
        double count = count_at(table, row, column);
        if (count > 0)
            html(out,
                 "<path class=\"%s\" d=\"M%zu %zuh%dv%dh-%dz\" opacity=\"%.2f\">"
                 "<title>%s, %s: %.0f</title></path>",
                 cell_class(table, row, column), (column - 1) * CELL_PIXELS, row * CELL_PIXELS,
                 CELL_PIXELS, CELL_PIXELS, CELL_PIXELS, 0.2 + 0.8 * shade(count, total), name,
                 table_heading(table, column), count);
    }
    g_string_append_c(out, '\n');
}

/* Fits its card until the box is ticked, which enlarges it so that its labels can be read. */
static void append_picture(GString *out, const json_t *table)
{
    size_t width = (table_columns(table) - 1) * CELL_PIXELS;
    size_t height = table_rows(table) * CELL_PIXELS;
    html(out,
         "<div class=\"picture%s\"><label class=\"note\"><input type=\"checkbox\"> Enlarge, with "
         "labels "
         "(<bdi>%s</bdi>; point at a cell for its count)</label>\n<div class=\"scroll whole\">"
         "<svg role=\"img\" viewBox=\"-%d -%d %zu %zu\" style=\"--enlarged:%zupx\">"
         "<rect class=\"ground\" width=\"%zu\" height=\"%zu\"/>\n",
         table_columns(table) - 1 > LABELLED_COLUMNS ? " dense" : "", table_heading(table, 0),
         LABEL_PIXELS, LABEL_PIXELS, width + LABEL_PIXELS, height + LABEL_PIXELS,
         width + LABEL_PIXELS, width, height);
    for (size_t column = 1; column < table_columns(table); column++)
        html(out, "<text transform=\"rotate(-90)\" x=\"4\" y=\"%zu\">%s</text>",
             column * CELL_PIXELS - 3, table_heading(table, column));
    for (size_t row = 0; row < table_rows(table); row++)
        append_picture_row(out, table, row);
    html(out, "</svg></div></div>\n");
}

gboolean heat_map_needs_full_width(const json_t *table)
{
    return table_columns(table) - 1 > HALF_WIDTH_COLUMNS;
}

void append_heat_map(GString *out, const json_t *table)
{
    if (table_columns(table) - 1 <= TABLE_COLUMNS) {
        append_counts(out, table);
        return;
    }
    g_autoptr(json_t) largest = largest_off_diagonal(table, LARGEST_COUNTS);
    html(out, "<div class=\"beside\">");
    append_picture(out, table);
    html(out, "<div><p class=\"note\">The largest counts off the diagonal</p>\n");
    append_table(out, largest);
    html(out, "</div></div>\n");
}
