/* Lines of a table that look like its rows, but would not be read as rows: those between two stray
 * quotes, and those above a header. */
#include "schema.h"

/* How many cells must look like a row's, where none is surely one. */
#define MIN_LIKE_CELLS 2
#define MAX_LINES_COMPARED 32

gboolean lk_looks_like_language_tag(LkText text)
{
    size_t letters = 0;
    while (letters < text.length && g_ascii_isalpha(text.data[letters]))
        letters++;
    return (letters == 2 || letters == 3) &&
           (letters == text.length || text.data[letters] == '-' || text.data[letters] == '_');
}

static gboolean is_sample_label(const LkSchema *schema, LkText cell)
{
    g_autofree char *key = g_ascii_strdown(cell.data, (gssize)cell.length);
    return g_hash_table_contains(schema->sample_labels, key);
}

typedef enum { EMPTY, PROSE, NUMBER, CAPITALISED, OTHER } Shape;

/* The space after a comma counts, since that is how prose has it. */
static Shape shape_of(LkText cell)
{
    if (!lk_text_trim(cell).length)
        return EMPTY;
    if (lk_span_has(cell, ' ') || (guchar)*cell.data > 0x7F)
        return PROSE;
    return g_ascii_isdigit(*cell.data) ? NUMBER : g_ascii_isupper(*cell.data) ? CAPITALISED : OTHER;
}

typedef struct {
    size_t sure, like, unlike;
} Likeness;

/* The next id, or the same keyword. */
static gboolean surely_follows(LkText cell, LkText other)
{
    if (shape_of(cell) != NUMBER)
        return shape_of(cell) > PROSE && lk_span_equal(cell, other);
    return g_ascii_strtoull(cell.data, NULL, 10) == g_ascii_strtoull(other.data, NULL, 10) + 1;
}

static void compare_cells(const LkSchema *schema, LkText cell, LkText other, Likeness *likeness)
{
    if (lk_schema_is_labelled(schema)) {
        likeness->sure += is_sample_label(schema, lk_text_trim(cell));
        likeness->like += lk_looks_like_language_tag(cell) && lk_looks_like_language_tag(other);
    } else if (shape_of(cell) != shape_of(other)) {
        likeness->unlike++;
    } else {
        likeness->sure += surely_follows(cell, other);
        likeness->like += shape_of(cell) > PROSE;
    }
}

/* Compares the labels of two lines or, without labels, all but their texts. */
static void compare_lines(const LkSchema *schema, LkText line, LkText other, Likeness *likeness)
{
    for (int column = 0; column < (int)schema->layout.column_count; column++) {
        LkText cell = lk_span_take_until(&line, schema->dialect.separator),
               beside = lk_span_take_until(&other, schema->dialect.separator);
        if (lk_schema_is_labelled(schema) ? column == schema->label_column
                                          : column != schema->text_column)
            compare_cells(schema, cell, beside, likeness);
    }
}

static LkText take_line(const LkSchema *schema, LkText *lines)
{
    LkText line = lk_span_take_until(lines, schema->dialect.newline);
    line.length -= line.length && line.data[line.length - 1] == '\r';
    return line;
}

gboolean lk_quotes_swallow_rows(const LkSchema *schema, LkText row, size_t line_breaks)
{
    gboolean is_word = schema->layout.unit == LK_UNIT_WORD && !lk_schema_is_labelled(schema);
    if (is_word && line_breaks > 1)
        return TRUE;
    size_t separators = schema->layout.column_count - 1;
    LkText rest = row, first = take_line(schema, &rest), last = first;
    for (rest = row; rest.length;) {
        last = take_line(schema, &rest);
        if (lk_text_trim(last).length &&
            lk_count_byte(last, schema->dialect.separator) != separators)
            return FALSE;
    }
    if (is_word) /* a doubled quote shows that the writer meant the line break */
        return !memmem(row.data, row.length, "\"\"", 2);

    /* The row's own cells are on the first line up to the text, and on the last after it. */
    LkText own = schema->label_column > schema->text_column || !schema->text_column ? last : first;
    Likeness likeness = {0};
    rest = row;
    for (int lines = 0; rest.length && lines < MAX_LINES_COMPARED; lines++) {
        LkText line = take_line(schema, &rest);
        if (line.data != own.data && line.length)
            compare_lines(schema, line, own, &likeness);
    }
    return likeness.sure > likeness.unlike ||
           (likeness.like >= MIN_LIKE_CELLS && likeness.like > likeness.unlike);
}

gboolean lk_title_is_row(const LkSchema *schema, LkCells *cells, LkText title, LkText first_row)
{
    LkRow row = {.bytes = title};
    lk_split_table_row(schema, cells, &row);
    if (row.lacks_tab || row.missing_cells > 0 || !cells->cells[schema->text_column].length ||
        lk_cells_used(cells) > schema->layout.column_count || lk_span_starts_with(title, "sep="))
        return FALSE;
    if (lk_schema_is_labelled(schema)) {
        LkText label = cells->cells[schema->label_column];
        return is_sample_label(schema, label) ||
               (lk_looks_like_language_tag(label) && g_ascii_islower(*label.data));
    }
    if (schema->layout.unit == LK_UNIT_WORD && lk_span_has(cells->cells[schema->text_column], ' '))
        return FALSE;
    Likeness likeness = {.like = schema->layout.column_count == 1 &&
                                 schema->layout.unit == LK_UNIT_WORD};
    compare_lines(schema, title, first_row, &likeness);
    return likeness.like > likeness.unlike;
}
