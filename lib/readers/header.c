/* Finds out from the top of a table what divides its cells and which columns hold what: from a
 * header, which may be under a title, or else from the look of the rows. */
#include "schema.h"

#define MAX_USUAL_WORD_BYTES 36
/* One row in this many may be an exception: cut wrongly by a guessed separator, or a phrase among
 * words. */
#define ROWS_PER_EXCEPTION 10

void lk_schema_use_separator(LkSchema *schema, char separator)
{
    schema->dialect.separator = schema->layout.separator = separator;
    schema->dialect.quoting = separator == ',' || separator == ';' || schema->format->has_quotes;
}

/* Splits the next row that is not blank or a comment, and returns it; it is empty at the end. */
static LkText split_next_row(const LkSchema *schema, LkCells *cells, LkText *lines)
{
    for (LkQuoteState quotes; lines->length;) {
        LkText row = lk_take_row(&schema->dialect, lines, &quotes);
        lk_cells_split(cells, &schema->dialect, row);
        if (lk_cells_used(cells) && !lk_is_comment(row))
            return row;
    }
    cells->count = 0;
    return *lines;
}

static size_t count_usual_names(const LkCells *cells)
{
    size_t count = 0;
    for (size_t column = 0; column < cells->count; column++)
        count += lk_is_usual_column_name(cells->cells[column]);
    return count;
}

/* One usual name may be just a word, so it does not count below a row of the same shape, nor in
 * CoNLL, which seldom has a header. */
static gboolean is_header(LkSchema *schema, const LkCells *cells, gboolean follows_its_like)
{
    const char *chosen = schema->options.text_column;
    size_t used = lk_cells_used(cells), names = count_usual_names(cells);
    gboolean is_sure =
        names >= 2 || (chosen && lk_column_from_number(chosen, LK_MAX_CELLS) == LK_NO_COLUMN);
    if (!is_sure && (!names || follows_its_like || schema->format->unit == LK_UNIT_WORD))
        return FALSE;
    if (!lk_schema_find_columns(schema, cells->cells, used, NULL))
        return FALSE;
    /* Cut at its spaces, a sentence about words and language would pass too. */
    return schema->dialect.separator != ' ' || names + (chosen != NULL) >= used;
}

gboolean lk_find_header(LkSchema *schema, LkCells *cells, LkText lines)
{
    LkText rest = lines;
    uint64_t widths_above = 0;
    for (int titles = 0; titles <= LK_MAX_TITLE_ROWS && rest.length; titles++) {
        LkText row = split_next_row(schema, cells, &rest);
        size_t used = lk_cells_used(cells);
        uint64_t width = UINT64_C(1) << MIN(used, 63);
        if (is_header(schema, cells, (widths_above & width) != 0)) {
            lk_schema_name_columns(schema, cells->cells, cells->count);
            schema->layout.column_count = cells->count;
            schema->layout.header = lk_span_between(lines.data, lk_span_end(row));
            schema->header_bytes = rest.data - lines.data;
            return TRUE;
        }
        if (used > 1 || !(lk_span_has(lk_text_trim(row), ' ') || lk_span_starts_with(row, "sep=")))
            widths_above |= width;
    }
    return FALSE;
}

/* What the rows look like when they are read with the columns that the schema has now. Their labels
 * become its sample. */
typedef struct {
    size_t rows, bad_rows, distinct_labels;
    size_t phrases, tabbed_texts, spaced_labels, language_tags;
    gboolean first_label_recurs;
} Survey;

static Survey survey_rows(const LkSchema *schema, LkCells *cells, LkText lines)
{
    Survey survey = {0};
    GHashTable *labels = schema->sample_labels;
    g_hash_table_remove_all(labels);
    const char *first_label = NULL;
    for (LkQuoteState quotes; lines.length;) {
        LkRow row = {.bytes = lk_take_row(&schema->dialect, &lines, &quotes),
                     .label = lk_span_of("")};
        LkParsedRow record = {.row = &row};
        gboolean parsed = lk_parse_table_row(schema, cells, &record, NULL);
        survey.bad_rows += !parsed || (row.is_item && row.missing_cells > 0);
        if (!parsed || !row.is_item)
            continue;
        survey.rows++;
        survey.phrases +=
            lk_span_has(record.text, ' ') || record.text.length > MAX_USUAL_WORD_BYTES;
        survey.tabbed_texts += lk_span_has(record.text, '\t');
        survey.spaced_labels += lk_span_has(row.label, ' ');
        survey.language_tags += lk_looks_like_language_tag(row.label);
        survey.first_label_recurs |= first_label && lk_span_is(row.label, first_label);
        char *label = g_ascii_strdown(row.label.data, (gssize)row.label.length);
        if (!first_label)
            first_label = lk_span_keep(cells->strings, lk_span_of(label)).data;
        g_hash_table_add(labels, label);
    }
    survey.distinct_labels = g_hash_table_size(labels);
    return survey;
}

LkSniffResult lk_settle_header(LkSchema *schema, LkCells *cells, LkSample sample, GError **error)
{
    LkText above = schema->layout.header;
    LkText below = lk_span_between(above.data + schema->header_bytes, lk_span_end(sample.lines));
    if (lk_schema_is_labelled(schema))
        survey_rows(schema, cells, below);
    LkText first_row = split_next_row(schema, cells, &below);
    for (LkText title; title = split_next_row(schema, cells, &above), above.length;) {
        if (!first_row.length && !sample.is_final)
            return LK_SNIFF_NEEDS_MORE;
        if (lk_title_is_row(schema, cells, title, first_row)) {
            lk_fail(error, LK_ERROR_DATA,
                    "this looks like a row, but it is above the header; move the header to the "
                    "top, or remove this line if it is a title");
            lk_schema_locate_error(schema, sample.lines, title.data, error);
            return LK_SNIFF_FAILED;
        }
    }
    return LK_SNIFF_DONE;
}

/* An unknown header must not pass for a row, so the first label has to recur or be a tag. */
static gboolean has_likely_labels(Survey survey, gboolean starts_with_a_name)
{
    if (survey.spaced_labels || 2 * survey.bad_rows > survey.rows || !survey.rows)
        return FALSE;
    if (survey.language_tags == survey.rows && !starts_with_a_name)
        return TRUE;
    return survey.first_label_recurs && 3 * survey.distinct_labels <= 2 * survey.rows;
}

/* Of two columns without names, the labels are in the one with fewer different values. */
static gboolean guess_two_columns(LkSchema *schema, LkCells *cells, LkText lines, gboolean has_name)
{
    size_t distinct[2];
    schema->layout.column_count = 2;
    for (int column = 0; column < 2; column++) {
        schema->label_column = column;
        schema->text_column = !column;
        Survey survey = survey_rows(schema, cells, lines);
        distinct[column] = has_likely_labels(survey, has_name) ? survey.distinct_labels : SIZE_MAX;
    }
    schema->label_column = distinct[1] < distinct[0];
    schema->text_column = !schema->label_column;
    return distinct[0] != distinct[1];
}

/* Reads the table as one without a header, with the separator in use. */
static gboolean infer_columns(LkSchema *schema, LkCells *cells, LkText lines,
                              gboolean may_be_single)
{
    LkText rest = lines;
    split_next_row(schema, cells, &rest);
    size_t count = schema->dialect.separator == ' ' ? MIN(cells->count, 2) : lk_cells_used(cells);
    schema->layout.column_count = count;
    if (count < (may_be_single ? 1 : 2) || !lk_schema_number_columns(schema))
        return FALSE;
    if (count == 1)
        schema->text_column = 0;
    if (count == 2 && schema->text_column == LK_NO_COLUMN &&
        !guess_two_columns(schema, cells, lines, count_usual_names(cells) > 0))
        return FALSE;
    if (schema->text_column == LK_NO_COLUMN ||
        (schema->label_column == LK_NO_COLUMN && lk_schema_is_labelled(schema)))
        return FALSE;

    Survey survey = survey_rows(schema, cells, lines);
    /* Tabs within the texts show that the table has more columns than this separator finds. */
    if (schema->dialect.separator != schema->format->divides[0] &&
        ROWS_PER_EXCEPTION * (survey.bad_rows + survey.tabbed_texts) > survey.rows)
        return FALSE;
    if (schema->text_column == 0 && ROWS_PER_EXCEPTION * survey.phrases < survey.rows)
        schema->layout.unit = LK_UNIT_WORD;
    return TRUE;
}

/* Says what is missing from the row that is most like a header: the first of the widest. */
static void explain_header(LkSchema *schema, LkCells *cells, LkText lines, GError **error)
{
    LkText best = lines;
    char best_separator = schema->format->divides[0];
    size_t best_score = 0;
    for (const char *separator = schema->format->divides; *separator > ' ' || *separator == '\t';
         separator++) {
        lk_schema_use_separator(schema, *separator);
        LkText rest = lines;
        for (int titles = 0; titles <= LK_MAX_TITLE_ROWS; titles++) {
            LkText row = split_next_row(schema, cells, &rest);
            size_t score = MIN(lk_cells_used(cells), 2);
            score += count_usual_names(cells) > 0;
            if (score > best_score) {
                best = row;
                best_separator = *separator;
                best_score = score;
            }
        }
    }
    lk_schema_use_separator(schema, best_separator);
    lk_cells_split(cells, &schema->dialect, best);
    if (lk_schema_find_columns(schema, cells->cells, cells->count, error))
        lk_fail(error, LK_ERROR_DATA,
                "this may be a header or a row; start the file with a header");
    lk_schema_locate_error(schema, lines, best.data, error);
}

LkSniffResult lk_sniff_table(LkSchema *schema, LkSample sample, GError **error)
{
    if (!sample.is_final && lk_schema_is_labelled(schema))
        return LK_SNIFF_NEEDS_MORE;
    g_auto(LkCells) cells;
    lk_cells_init(&cells);
    const char *separators = schema->format->divides;
    for (const char *separator = separators; *separator; separator++) {
        lk_schema_use_separator(schema, *separator);
        if (lk_find_header(schema, &cells, sample.lines))
            return lk_settle_header(schema, &cells, sample, error);
    }
    /* Tabs with quoted names are CSV, as R and some spreadsheets write it. */
    lk_schema_use_separator(schema, '\t');
    schema->dialect.quoting = TRUE;
    if (lk_find_header(schema, &cells, sample.lines))
        return lk_settle_header(schema, &cells, sample, error);

    /* A live log whose column is given by number must not wait for a header that it lacks. */
    if (!sample.is_final &&
        lk_column_from_number(schema->options.text_column, LK_MAX_CELLS) == LK_NO_COLUMN)
        return LK_SNIFF_NEEDS_MORE;
    for (const char *separator = separators; *separator; separator++) {
        lk_schema_use_separator(schema, *separator);
        schema->layout.unit = LK_UNIT_TEXT;
        if ((*separator != ' ' || lk_schema_is_labelled(schema)) &&
            infer_columns(schema, &cells, sample.lines, FALSE))
            return LK_SNIFF_DONE;
    }
    lk_schema_use_separator(schema, separators[0]);
    if (!lk_schema_is_labelled(schema) && infer_columns(schema, &cells, sample.lines, TRUE))
        return LK_SNIFF_DONE;
    explain_header(schema, &cells, sample.lines, error);
    return LK_SNIFF_FAILED;
}
