/* The rows of CSV, TSV and CoNLL columns. */
#include "schema.h"

/* Spaces in the place of tabs. Of two columns, the text keeps the spaces that are its own. */
static void split_at_spaces(const LkSchema *schema, LkCells *cells, LkText row)
{
    if (schema->layout.column_count != 2) {
        lk_cells_split(cells, &(LkDialect){.separator = ' '}, row);
        return;
    }
    LkText text = lk_text_trim(row);
    gboolean text_is_last = schema->text_column == 1;
    LkText other = text_is_last ? lk_span_take_first_word(&text) : lk_span_take_last_word(&text);
    cells->count = 0;
    if (text.length && !text_is_last)
        lk_cells_add(cells, text);
    lk_cells_add(cells, other);
    if (text.length && text_is_last)
        lk_cells_add(cells, text);
}

void lk_split_table_row(const LkSchema *schema, LkCells *cells, LkRow *row)
{
    size_t expected = schema->layout.column_count;
    char separator = schema->dialect.separator;
    if (separator == ' ' && expected > 1)
        split_at_spaces(schema, cells, row->bytes);
    else
        lk_cells_split(cells, &schema->dialect, row->bytes);

    /* Where there is one column, a bare comma is a word and not two empty cells. */
    if (expected == 1 && cells->count > 1 && !lk_cells_used(cells)) {
        cells->count = 0;
        lk_cells_add(cells, row->bytes);
    }
    gboolean has_label = lk_schema_is_labelled(schema) || schema->layout.unit == LK_UNIT_WORD;
    row->lacks_tab = separator == '\t' && expected > 1 && has_label && lk_cells_used(cells) == 1 &&
                     lk_span_has(cells->cells[0], ' ');
    if (row->lacks_tab)
        split_at_spaces(schema, cells, row->bytes);
    row->missing_cells = (int32_t)expected - (int32_t)cells->count;
    while (cells->count < expected)
        lk_cells_add(cells, lk_span_of(""));
}

/* As where files were joined end to end. */
static gboolean repeats_header(const LkSchema *schema, const LkParsedRow *record)
{
    return lk_is_usual_header(record->text, record->row->label) ||
           (schema->columns &&
            lk_span_is(record->row->label, schema->columns[schema->label_column]) &&
            lk_span_is(record->text, schema->columns[schema->text_column]));
}

static gboolean has_comments(const LkSchema *schema)
{
    return !schema->dialect.quoting &&
           (schema->layout.unit == LK_UNIT_WORD || schema->format->unit == LK_UNIT_WORD);
}

gboolean lk_parse_table_row(const LkSchema *schema, LkCells *cells, LkParsedRow *record,
                            GError **error)
{
    if (lk_is_comment(record->row->bytes) && has_comments(schema)) {
        record->row->is_item = FALSE;
        return TRUE;
    }
    lk_split_table_row(schema, cells, record->row);
    size_t used = lk_cells_used(cells), expected = schema->layout.column_count;
    if (used == LK_MAX_CELLS)
        return lk_fail(error, LK_ERROR_LIMIT, "a row must have fewer than %d cells", LK_MAX_CELLS);
    if (used > expected)
        return lk_fail(error, LK_ERROR_DATA, "%zu cells in a table of %zu column%s%s", used,
                       expected, expected == 1 ? "" : "s",
                       schema->dialect.quoting ? "; quote text that holds the separator" : "");
    record->text = cells->cells[schema->text_column];
    if (schema->label_column != LK_NO_COLUMN)
        record->row->label = cells->cells[schema->label_column];
    if (schema->hint_column != LK_NO_COLUMN)
        record->hint = cells->cells[schema->hint_column];
    if (schema->sentence_column != LK_NO_COLUMN)
        record->sentence_id = cells->cells[schema->sentence_column];
    gboolean is_labelled = lk_schema_is_labelled(schema);
    record->row->is_blank = !used;
    record->row->is_item = used && !(is_labelled && repeats_header(schema, record));
    return !is_labelled || !lk_is_usual_header(record->row->label, record->text) ||
           lk_fail(error, LK_ERROR_DATA,
                   "a second header, with its columns in another order; give the rows below it a "
                   "file of their own");
}
