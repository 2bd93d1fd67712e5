/* The text renderer. */
#include "terminal.h"
#include "text.h"

#include <string.h>
#include <unistd.h>

enum {
    INDENT = 2,
    MEANING_INDENT = 16,
    COLUMN_GAP = 2,
    FILE_WIDTH = 160, /* where stdout is not a terminal */
    PARAGRAPH_WIDTH = 100,
    NARROWEST_CLIP = 20,
    LARGEST_COUNTS = 15,
};

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define GREEN "\033[32m"

gboolean print_document(const Invocation *call, const char *json, Drawer draw, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (call->json) {
        append_printable_lines(text, json);
        if (!g_str_has_suffix(json, "\n"))
            g_string_append_c(text, '\n');
    } else {
        g_autoptr(json_t) document = parse_document(json, error);
        if (!document)
            return FALSE;
        size_t width = terminal_width(results_descriptor());
        const char *no_colour = g_getenv("NO_COLOR");
        draw(&(Screen){.text = text,
                       .width = width ? width : FILE_WIDTH,
                       .colour = width && !(no_colour && *no_colour),
                       .all = call->all},
             document);
    }
    clear_progress();
    return print_bytes(text->str, text->len, error);
}

static void draw_styled(Screen *screen, const char *style, const char *printable)
{
    if (screen->colour && style)
        g_string_append_printf(screen->text, "%s%s\033[0m", style, printable);
    else
        g_string_append(screen->text, printable);
}

static void draw_spaces(Screen *screen, size_t count)
{
    while (count--)
        g_string_append_c(screen->text, ' ');
}

static void end_line(Screen *screen)
{
    GString *text = screen->text;
    while (text->len && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
}

void draw_gap(Screen *screen)
{
    const GString *text = screen->text;
    if (text->len > screen->heading_end + 1 && text->str[text->len - 2] != '\n')
        end_line(screen);
}

G_GNUC_PRINTF(1, 0) static GString *format_printable(const char *format, va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    GString *printable = g_string_new(NULL);
    append_printable(printable, raw);
    return printable;
}

void draw_heading(Screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) heading = format_printable(format, arguments);
    va_end(arguments);
    screen->heading_end = 0;
    draw_gap(screen);
    draw_styled(screen, BOLD, heading->str);
    end_line(screen);
    screen->heading_end = screen->text->len;
}

/* Fills lines with printable pieces, `gap` spaces apart. The line already has `used` columns. */
static void draw_wrapped(Screen *screen, size_t used, size_t indent, char **pieces, size_t gap)
{
    size_t limit = MIN(screen->width, PARAGRAPH_WIDTH);
    for (; *pieces; pieces++) {
        size_t width = display_width(*pieces);
        if (used > indent && used + gap + width > limit) {
            end_line(screen);
            used = 0;
        }
        size_t spaces = used < indent ? indent - used : used ? gap : 0;
        draw_spaces(screen, spaces);
        g_string_append(screen->text, *pieces);
        used += spaces + width;
    }
    if (used)
        end_line(screen);
}

void draw_paragraph(Screen *screen, size_t indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) paragraph = format_printable(format, arguments);
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(paragraph->str, " ", -1);
    draw_wrapped(screen, 0, indent, words, 1);
}

void draw_definition(Screen *screen, const char *term, const char *meaning)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_printable(text, term);
    draw_spaces(screen, INDENT);
    g_string_append(screen->text, text->str);
    size_t used = INDENT + display_width(text->str);

    append_printable(g_string_truncate(text, 0), meaning);
    g_auto(GStrv) words = g_strsplit(text->str, " ", -1);
    draw_wrapped(screen, used, MEANING_INDENT, words, 1);
}

/* ---- Tables ---- */

typedef struct {
    size_t width;
    gboolean numeric;
} Column;

/* Line 0 of a table holds its headings. */
static GString *printable_cell(const json_t *table, size_t line, size_t column)
{
    g_autofree char *raw = line ? format_cell(table_cell(table, line - 1, column))
                                : g_strdup(table_heading(table, column));
    GString *printable = g_string_new(NULL);
    if (line && is_marked_as_best(table_cell(table, line - 1, column)))
        g_string_append_c(printable, '*');
    append_printable(printable, raw);
    return printable;
}

static Column *measure_columns(const json_t *table)
{
    Column *columns = g_new0(Column, table_columns(table));
    for (size_t column = 0; column < table_columns(table); column++) {
        columns[column].numeric = column_is_numeric(table, column);
        for (size_t line = 0; line <= table_rows(table); line++) {
            g_autoptr(GString) cell = printable_cell(table, line, column);
            size_t width = display_width(cell->str);
            columns[column].width = MAX(columns[column].width, width);
        }
    }
    return columns;
}

static size_t spare_width(const Column *column)
{
    return column->numeric || column->width < NARROWEST_CLIP ? 0 : column->width - NARROWEST_CLIP;
}

/* Narrows the widest columns of text, if that makes the table fit. */
static gboolean fit_columns(Column *columns, size_t count, size_t screen_width)
{
    size_t total = INDENT + COLUMN_GAP * (count - 1), least = total;
    for (size_t i = 0; i < count; i++) {
        columns[i].width = MIN(columns[i].width, MAX(screen_width, NARROWEST_CLIP));
        total += columns[i].width;
        least += columns[i].width - spare_width(&columns[i]);
    }
    if (least > screen_width)
        return FALSE;
    for (; total > screen_width; total--) {
        size_t widest = 0;
        for (size_t i = 1; i < count; i++)
            widest = spare_width(&columns[i]) > spare_width(&columns[widest]) ? i : widest;
        columns[widest].width--;
    }
    return TRUE;
}

static const char *cell_style(const json_t *table, size_t line, size_t column)
{
    if (line == 0)
        return DIM;
    if (is_marked_as_best(table_cell(table, line - 1, column)))
        return BOLD;
    if (column == 0 || !table_has_style(table, "heat-map"))
        return NULL;
    if (json_number_value(table_cell(table, line - 1, column)) == 0)
        return DIM;
    return on_diagonal(table, line - 1, column) ? GREEN : RED;
}

static void draw_cell(Screen *screen, const json_t *table, const Column *columns, size_t line,
                      size_t column)
{
    g_autoptr(GString) cell = printable_cell(table, line, column);
    clip_to_width(cell, columns[column].width);
    size_t padding = columns[column].width - display_width(cell->str);
    draw_spaces(screen, column ? COLUMN_GAP : INDENT);
    draw_spaces(screen, columns[column].numeric ? padding : 0);
    draw_styled(screen, cell_style(table, line, column), cell->str);
    draw_spaces(screen, columns[column].numeric ? 0 : padding);
}

/* Draws the rows' names with the columns from `first` that fit. Returns the next column. */
static size_t draw_block(Screen *screen, const json_t *table, const Column *columns, size_t first)
{
    size_t end = first;
    for (size_t used = INDENT + columns[0].width; end < table_columns(table); end++) {
        used += COLUMN_GAP + columns[end].width;
        if (used > screen->width && end > first && !screen->all)
            break;
    }
    for (size_t line = 0; line <= table_rows(table); line++) {
        draw_cell(screen, table, columns, line, 0);
        for (size_t column = first; column < end; column++)
            draw_cell(screen, table, columns, line, column);
        end_line(screen);
    }
    return end;
}

void draw_table(Screen *screen, const json_t *table)
{
    if (table_columns(table) == 0)
        return;
    const char *heading;
    g_autoptr(json_t) lowest = screen->all ? NULL : lowest_bars_first(table, &heading);
    if (lowest) {
        table_keep_rows(lowest, LONG_TABLE_ROWS);
        draw_table(screen, lowest);
        draw_paragraph(screen, INDENT, "(the lowest by %s; --all shows all %zu rows)", heading,
                       table_rows(table));
        return;
    }
    g_autofree Column *columns = measure_columns(table);
    gboolean fits = screen->all || fit_columns(columns, table_columns(table), screen->width);
    if (!fits && table_has_style(table, "heat-map")) {
        g_autoptr(json_t) summary = largest_off_diagonal(table, LARGEST_COUNTS);
        draw_table(screen, summary);
        draw_paragraph(screen, INDENT, "(--all shows all %zu rows and %zu columns)",
                       table_rows(table), table_columns(table) - 1);
        return;
    }
    const char *title = string_at(table, "title");
    if (*title) {
        draw_gap(screen);
        draw_paragraph(screen, INDENT, "%s%s", title, table_rows(table) ? "" : ": none");
    }
    if (table_rows(table) == 0)
        return;
    for (size_t next = 1; (next = draw_block(screen, table, columns, next)) < table_columns(table);)
        draw_gap(screen);
}

/* ---- Reports ---- */

static void draw_metrics(Screen *screen, json_t *metrics)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *name;
    const json_t *value;
    json_object_foreach (metrics, name, value) {
        g_autofree char *figure = format_metric(value);
        g_autoptr(GString) piece = g_string_new(NULL);
        append_printable(piece, name);
        g_string_append_c(piece, ' ');
        append_printable(piece, figure);
        g_strv_builder_add(builder, piece->str);
    }
    g_auto(GStrv) pieces = g_strv_builder_end(builder);
    draw_wrapped(screen, 0, INDENT, pieces, 3);
}

void draw_report_with(Screen *screen, const json_t *report, Drawer draw_one_table)
{
    draw_metrics(screen, json_object_get(report, "metrics"));
    const json_t *tables = json_object_get(report, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++)
        draw_one_table(screen, json_array_get(tables, i));
}

void draw_report(Screen *screen, const json_t *report)
{
    draw_report_with(screen, report, draw_table);
}
