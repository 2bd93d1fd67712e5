/* Which columns of a CoNLL file hold the words and the labels. */
#include "schema.h"

enum {
    MAX_PLAIN_COLUMNS = 16,
    MIN_ROWS_TO_DOUBT_WORDS = 20, /* since short words look like language tags */
    MAX_USUAL_LABELS = 20,
    NEARLY_ALL_PERCENT = 90,
};

/* Removes and returns the next line that is neither blank nor a comment; it is empty at the end. */
static LkText take_word_line(const LkSchema *schema, LkText *lines)
{
    while (lines->length) {
        LkText line = lk_text_trim(lk_span_take_until(lines, schema->dialect.newline));
        if (line.length && !lk_is_comment(line))
            return line;
    }
    return *lines;
}

/* The first row that has a tab, or a space, when most rows have one. */
static gboolean find_typical_row(const LkSchema *schema, LkText lines, char separator, LkText *row)
{
    size_t with = 0, without = 0;
    for (LkText line; (line = take_word_line(schema, &lines)).length;) {
        if (!lk_span_has(line, separator))
            without++;
        else if (with++ == 0)
            *row = line;
    }
    return with && with >= without;
}

static gboolean has_digit(LkText cell)
{
    for (size_t at = 0; at < cell.length; at++)
        if (g_ascii_isdigit(cell.data[at]))
            return TRUE;
    return FALSE;
}

/* "hi", or LinCE's "lang1". Parts of speech look the same but for their capitals. */
static gboolean names_language(LkText cell)
{
    return (lk_looks_like_language_tag(cell) && g_ascii_islower(*cell.data)) ||
           (cell.length == strlen("lang1") && lk_span_starts_with(cell, "lang"));
}

typedef struct {
    size_t rows, numbers, bare_numbers, languages; /* "s1-4" is a number, but not a bare one */
    size_t distinct;                               /* counted to one more than MAX_USUAL_LABELS */
} Column;

static Column survey_column(const LkSchema *schema, LkCells *cells, LkText lines, int index)
{
    Column column = {0};
    LkText seen[MAX_USUAL_LABELS + 1];
    for (LkText line; (line = take_word_line(schema, &lines)).length;) {
        lk_cells_split(cells, &schema->dialect, line);
        if (cells->count < schema->layout.column_count)
            continue;
        column.rows++;
        size_t twin = 0;
        while (twin < column.distinct && !lk_span_equal(seen[twin], cells->cells[index]))
            twin++;
        if (twin == column.distinct && twin < G_N_ELEMENTS(seen))
            seen[column.distinct++] = cells->cells[index];
        column.languages += names_language(cells->cells[index]);
        column.numbers += has_digit(cells->cells[index]) && !names_language(cells->cells[index]);
        column.bare_numbers +=
            cells->cells[index].length && g_ascii_isdigit(*cells->cells[index].data);
    }
    return column;
}

static gboolean is_nearly_all(size_t count, Column column)
{
    return column.rows && 100 * count >= NEARLY_ALL_PERCENT * column.rows;
}

/* Labels name languages, or are few and recur. */
static gboolean could_hold_labels(Column column)
{
    return 2 * column.languages > column.rows ||
           (column.distinct <= MAX_USUAL_LABELS && 2 * column.distinct <= column.rows);
}

/* The first column may number the words, or label them. */
static gboolean has_words_first(const LkSchema *schema, LkCells *cells, LkText lines)
{
    if (schema->layout.column_count < 2)
        return TRUE;
    Column first = survey_column(schema, cells, lines, 0);
    Column second = survey_column(schema, cells, lines, 1);
    gboolean are_labels = first.rows >= MIN_ROWS_TO_DOUBT_WORDS &&
                          is_nearly_all(first.languages, first) &&
                          !is_nearly_all(second.languages, second);
    gboolean are_numbers =
        schema->layout.column_count > 2
            ? is_nearly_all(first.numbers, first)
            : is_nearly_all(first.bare_numbers, first) && !could_hold_labels(second);
    return !are_labels && !are_numbers;
}

/* It has when the other columns are numbers, or when only the last one names languages. */
static gboolean has_labels_last(const LkSchema *schema, LkCells *cells, LkText lines)
{
    int last = (int)schema->layout.column_count - 1;
    if (last >= MAX_PLAIN_COLUMNS || last == schema->text_column)
        return FALSE;
    gboolean has_rival = FALSE;
    for (int index = 0; index < last; index++) {
        if (index == schema->text_column || index == schema->hint_column)
            continue;
        Column column = survey_column(schema, cells, lines, index);
        if (2 * column.languages > column.rows)
            return FALSE;
        has_rival |= !is_nearly_all(column.numbers, column);
    }
    Column column = survey_column(schema, cells, lines, last);
    return !has_rival || 2 * column.languages > column.rows;
}

static LkSniffResult ask_for_column(const LkSchema *schema, LkText lines, LkText row,
                                    const char *role, GError **error)
{
    lk_fail(error, LK_ERROR_DATA,
            "it is not plain which of the %zu columns holds the %s; set %s_column (--%s-column) to "
            "its number",
            schema->layout.column_count, role, role, role);
    lk_schema_locate_error(schema, lines, row.data, error);
    return LK_SNIFF_FAILED;
}

static LkSniffResult choose_columns(LkSchema *schema, LkCells *cells, LkSample sample, LkText row,
                                    GError **error)
{
    if (schema->text_column == LK_NO_COLUMN) {
        if (schema->label_column == 0 || !has_words_first(schema, cells, sample.lines))
            return sample.is_final ? ask_for_column(schema, sample.lines, row, "text", error)
                                   : LK_SNIFF_NEEDS_MORE;
        schema->text_column = 0;
    }
    if (schema->label_column == LK_NO_COLUMN && schema->layout.column_count > 1) {
        if (lk_schema_is_labelled(schema) && !has_labels_last(schema, cells, sample.lines))
            return ask_for_column(schema, sample.lines, row, "label", error);
        schema->label_column = (int)schema->layout.column_count - 1;
    }
    return LK_SNIFF_DONE;
}

LkSniffResult lk_sniff_conll(LkSchema *schema, LkSample sample, GError **error)
{
    LkText rest = sample.lines, row = take_word_line(schema, &rest);
    if (!sample.is_final && (lk_schema_is_labelled(schema) || !row.length))
        return LK_SNIFF_NEEDS_MORE;
    g_auto(LkCells) cells;
    lk_cells_init(&cells);
    gboolean has_tabs = find_typical_row(schema, sample.lines, '\t', &row);
    gboolean has_spaces = !has_tabs && find_typical_row(schema, sample.lines, ' ', &row);
    lk_schema_use_separator(schema, has_spaces ? ' ' : '\t');
    if (lk_find_header(schema, &cells, sample.lines))
        return lk_settle_header(schema, &cells, sample, error);

    lk_cells_split(&cells, &schema->dialect, has_tabs || has_spaces ? row : lk_span_of(""));
    size_t count = cells.count;
    schema->layout.column_count = lk_schema_is_labelled(schema) ? MAX(count, 2) : count;
    if (lk_schema_number_columns(schema))
        return choose_columns(schema, &cells, sample, row, error);
    lk_fail(error, LK_ERROR_DATA, "%s: its columns have no names; choose them by number, 1 to %zu",
            schema->layout.name, count);
    return LK_SNIFF_FAILED;
}
