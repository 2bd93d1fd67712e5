/* Finds out from the top of a table what divides its cells and which columns hold what: from a
 * header, which may be under a title, or else from the look of the rows. */
#include "schema.h"

#define MAX_USUAL_WORD_BYTES 36
/* One row in this many may be an exception: cut wrongly by a guessed separator, or a phrase among
 * words. */
#define ROWS_PER_EXCEPTION 10

static void use_separator(LkSchema *schema, char separator)
{
    schema->dialect.separator = schema->layout.separator = separator;
    schema->dialect.quoting = separator == ',' || separator == ';' || schema->format->has_quotes;
}

/* Splits the next row that is not blank and returns it; it is empty when there is none. */
static LkText split_next_row(const LkSchema *schema, LkCells *cells, LkText *lines)
{
    for (LkQuoteState quotes; lines->length;) {
        LkText row = lk_take_row(&schema->dialect, lines, &quotes);
        lk_cells_split(cells, &schema->dialect, row);
        if (lk_cells_used(cells))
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

/* Looks for a header under any title rows, with the separator in use. */
static gboolean find_header(LkSchema *schema, LkCells *cells, LkText lines)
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

/* "en", "SW" or "pt-BR". */
static gboolean looks_like_language_tag(LkText text)
{
    size_t letters = 0;
    while (letters < text.length && g_ascii_isalpha(text.data[letters]))
        letters++;
    return (letters == 2 || letters == 3) &&
           (letters == text.length || text.data[letters] == '-' || text.data[letters] == '_');
}

/* What the rows look like when they are read with the columns that the schema has now. */
typedef struct {
    size_t rows, bad_rows, distinct_labels;
    size_t phrases, spaced_labels, language_tags;
    gboolean first_label_recurs;
} Survey;

static Survey survey_rows(const LkSchema *schema, LkCells *cells, LkText lines)
{
    Survey survey = {0};
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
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
        survey.spaced_labels += lk_span_has(row.label, ' ');
        survey.language_tags += looks_like_language_tag(row.label);
        survey.first_label_recurs |= first_label && lk_span_is(row.label, first_label);
        char *label = g_ascii_strdown(row.label.data, (gssize)row.label.length);
        if (!first_label)
            first_label = lk_cells_keep(cells, lk_span_of(label)).data;
        g_hash_table_add(labels, label);
    }
    survey.distinct_labels = g_hash_table_size(labels);
    return survey;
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

/* Takes the columns that the options give by number; with two columns, one implies the other. */
static gboolean number_columns(LkSchema *schema)
{
    const LkReadOptions *options = &schema->options;
    size_t count = schema->layout.column_count;
    int *text = &schema->text_column, *label = &schema->label_column;
    *text = lk_column_from_number(options->text_column, count);
    *label = lk_column_from_number(options->label_column, count);
    schema->hint_column = lk_column_from_number(options->hint_column, count);
    if ((options->text_column && *text == LK_NO_COLUMN) ||
        (options->label_column && *label == LK_NO_COLUMN) ||
        (options->hint_column && schema->hint_column == LK_NO_COLUMN))
        return FALSE;
    if (count == 2 && *text == LK_NO_COLUMN && *label != LK_NO_COLUMN)
        *text = 1 - *label;
    else if (count == 2 && *label == LK_NO_COLUMN && *text != LK_NO_COLUMN)
        *label = 1 - *text;
    return TRUE;
}

/* Reads the table as one without a header, with the separator in use. */
static gboolean infer_columns(LkSchema *schema, LkCells *cells, LkText lines,
                              gboolean may_be_single)
{
    LkText rest = lines;
    split_next_row(schema, cells, &rest);
    size_t count = schema->dialect.separator == ' ' ? MIN(cells->count, 2) : lk_cells_used(cells);
    schema->layout.column_count = count;
    if (count < (may_be_single ? 1 : 2) || !number_columns(schema))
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
    if (schema->dialect.separator != schema->format->divides[0] &&
        ROWS_PER_EXCEPTION * survey.bad_rows > survey.rows)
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
        use_separator(schema, *separator);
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
    use_separator(schema, best_separator);
    lk_cells_split(cells, &schema->dialect, best);
    if (lk_schema_find_columns(schema, cells->cells, cells->count, error))
        lk_fail(error, LK_ERROR_DATA,
                "this may be a header or a row; start the file with a header");
    lk_schema_locate_error(schema, lines, best.data, error);
}

LkSniffResult lk_sniff_table(LkSchema *schema, LkSample sample, GError **error)
{
    g_auto(LkCells) cells;
    lk_cells_init(&cells);
    const char *separators = schema->format->divides;
    for (const char *separator = separators; *separator; separator++) {
        use_separator(schema, *separator);
        if (find_header(schema, &cells, sample.lines))
            return LK_SNIFF_DONE;
    }
    /* Tabs with quoted names are CSV, as R and some spreadsheets write it. */
    use_separator(schema, '\t');
    schema->dialect.quoting = TRUE;
    if (find_header(schema, &cells, sample.lines))
        return LK_SNIFF_DONE;

    /* A live log whose column is given by number must not wait for a header that it lacks. */
    if (!sample.is_final &&
        (lk_schema_is_labelled(schema) ||
         lk_column_from_number(schema->options.text_column, LK_MAX_CELLS) == LK_NO_COLUMN))
        return LK_SNIFF_NEEDS_MORE;
    for (const char *separator = separators; *separator; separator++) {
        use_separator(schema, *separator);
        schema->layout.unit = LK_UNIT_TEXT;
        if ((*separator != ' ' || lk_schema_is_labelled(schema)) &&
            infer_columns(schema, &cells, sample.lines, FALSE))
            return LK_SNIFF_DONE;
    }
    use_separator(schema, separators[0]);
    if (!lk_schema_is_labelled(schema) && infer_columns(schema, &cells, sample.lines, TRUE))
        return LK_SNIFF_DONE;
    explain_header(schema, &cells, sample.lines, error);
    return LK_SNIFF_FAILED;
}

/* The first row that has a tab, or a space, when most rows have one. */
static gboolean find_typical_row(const LkSchema *schema, LkText lines, char separator, LkText *row)
{
    size_t with = 0, without = 0;
    while (lines.length) {
        LkText line = lk_text_trim(lk_span_take_until(&lines, schema->dialect.newline));
        if (!lk_span_has(line, separator))
            without += line.length > 0;
        else if (with++ == 0)
            *row = line;
    }
    return with && with >= without;
}

/* The word is in the first column and the label in the last, unless a header or an option says
 * otherwise. */
LkSniffResult lk_sniff_conll(LkSchema *schema, LkSample sample, GError **error)
{
    if (!sample.is_final && lk_schema_is_labelled(schema))
        return LK_SNIFF_NEEDS_MORE;
    g_auto(LkCells) cells;
    lk_cells_init(&cells);
    LkText row;
    gboolean has_tabs = find_typical_row(schema, sample.lines, '\t', &row);
    gboolean has_spaces = !has_tabs && find_typical_row(schema, sample.lines, ' ', &row);
    use_separator(schema, has_spaces ? ' ' : '\t');
    if (find_header(schema, &cells, sample.lines))
        return LK_SNIFF_DONE;

    lk_cells_split(&cells, &schema->dialect, has_tabs || has_spaces ? row : lk_span_of(""));
    size_t count = cells.count;
    schema->layout.column_count = lk_schema_is_labelled(schema) ? MAX(count, 2) : count;
    if (!number_columns(schema)) {
        lk_fail(error, LK_ERROR_DATA,
                "%s: its columns have no names; choose them by number, 1 to %zu",
                schema->layout.name, count);
        return LK_SNIFF_FAILED;
    }
    if (schema->text_column == LK_NO_COLUMN)
        schema->text_column = 0;
    if (schema->label_column == LK_NO_COLUMN && schema->layout.column_count > 1)
        schema->label_column = (int)schema->layout.column_count - 1;
    return LK_SNIFF_DONE;
}
