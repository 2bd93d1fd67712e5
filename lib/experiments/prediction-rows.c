#include "prediction-rows.h"

#include "core/base/names.h"
#include "lib/languages/tags.h"
#include "lib/readers/schema.h"
#include "lib/training/contents.h"

/* fastText's probabilities pass 1 by a rounding. */
static gboolean parse_confidence(LkText text, float *confidence)
{
    double number = lk_cell_number(text);
    *confidence = (float)MIN(number, 1);
    return number >= 0 && number < 1.001;
}

/* ---- A label to a line ---- */

static gboolean has_fraction(LkText number)
{
    return lk_span_has(number, '.') || lk_span_starts_with(number, "0,");
}

/* Removes the label from the start of a trimmed line. Unless a tab or a confidence ends it, it may
 * have spaces and commas. */
static LkText take_label(LkText *line)
{
    if (lk_span_starts_with(*line, LK_FASTTEXT_PREFIX)) {
        LkText word = lk_span_take_first_word(line);
        return lk_span_between(word.data + strlen(LK_FASTTEXT_PREFIX), lk_span_end(word));
    }
    size_t searched = lk_span_has(*line, '\t') ? 0 : MIN(line->length, LK_MAX_LABEL_BYTES + 1);
    for (const char *at = line->data; at < line->data + searched; at++) {
        LkText rest = lk_text_trim(lk_span_between(at + 1, lk_span_end(*line)));
        gboolean may_be_confidence =
            rest.length && (g_ascii_isdigit(*rest.data) || *rest.data == '.');
        if (may_be_confidence && (*at == ' ' || (*at == ',' && lk_span_has(rest, '.')) ||
                                  (*at == ';' && has_fraction(rest)))) {
            LkText label = lk_span_between(line->data, at);
            *line = rest;
            return label;
        }
    }
    return lk_span_take_until(line, '\t');
}

static gboolean is_label_of(const LkLabelTable *labels, LkText text)
{
    if (!text.length || text.length > LK_MAX_LABEL_BYTES ||
        !g_utf8_validate_len(text.data, text.length, NULL))
        return FALSE;
    g_autofree char *name = g_strndup(text.data, text.length), *key = lk_label_key(name);
    return g_hash_table_contains(labels->indexes, key) || lk_is_list_of_labels(name, labels);
}

/* In "7<TAB>1", the first is more likely a row's number than a label. */
static gboolean are_whole_numbers(LkText label, LkText rest)
{
    return label.length && g_ascii_isdigit(*label.data) && rest.length && !has_fraction(rest);
}

/* Takes "de", "de 0.93" and "__label__de 0.93", and passes over any runners-up. */
static gboolean parse_answer(LkText line, const LkLabelTable *labels, GStringChunk *strings,
                             LkPredictionRow *row)
{
    LkText rest = line = lk_text_trim(line), label = lk_text_trim(take_label(&rest));
    if (rest.length && !lk_span_has(line, '\t') && is_label_of(labels, line)) { /* "class 1" */
        label = line;
        rest.length = 0;
    }
    rest = lk_text_trim(rest);
    row->label = lk_span_keep(strings, lk_span_unquote(label)).data;
    row->confidence = 1;
    row->has_confidence = rest.length > 0 && !lk_span_starts_with(rest, LK_FASTTEXT_PREFIX);
    return !are_whole_numbers(label, rest) &&
           (!row->has_confidence ||
            parse_confidence(lk_span_take_first_word(&rest), &row->confidence));
}

/* "EN-GB,EN-US" and "Swiss German" are answers, but "id,label" and "en,good day" start tables. */
static gboolean starts_answers(LkText line, const LkPredictionRow *row, LkText first_text,
                               const LkLabelTable *labels)
{
    LkText label = lk_span_of(row->label);
    if (lk_text_trim(line).length > label.length && lk_texts_match(label, first_text))
        return FALSE;
    return !strpbrk(row->label, ",;{\" ") || (row->has_confidence && lk_span_has(line, '\t')) ||
           is_label_of(labels, label) || lk_language_named(label);
}

/* Leaves `rows` empty if the first line with anything on it is not an answer. */
static gboolean read_lines(const char *path, const LkReadOptions *given, LkText first_text,
                           const LkLabelTable *labels, GStringChunk *strings, GArray *rows,
                           GError **error)
{
    LkReadOptions options = {.encoding = given->encoding};
    g_autoptr(LkReader) reader = lk_reader_open(path, &options, LK_READ_LINES_OR_WARC, error);
    g_autoptr(LkBlock) block = lk_block_new();
    GError *failure = NULL;
    size_t line = 0;
    gboolean has_begun = FALSE;
    while (reader && lk_reader_next(reader, block, &failure) && lk_block_parse(block, &failure)) {
        for (size_t i = 0; i < block->batch.count; i++) {
            LkText text = block->batch.texts[i];
            LkPredictionRow row = {.line = ++line};
            gboolean is_answer = parse_answer(text, labels, strings, &row);
            if (!has_begun && !(is_answer && starts_answers(text, &row, first_text, labels)))
                return g_array_set_size(rows, 0) != NULL;
            if (!is_answer)
                return lk_fail(error, LK_ERROR_DATA,
                               "%s:%zu: expected a label, with at most a confidence from 0 to 1 "
                               "after it, as on the lines above",
                               path, line);
            if (has_begun || !lk_names_answer_column(lk_span_of(row.label)))
                g_array_append_val(rows, row);
            has_begun |= *row.label != '\0';
        }
    }
    if (failure)
        g_propagate_error(error, failure);
    return reader && !failure;
}

/* ---- Labelled data ---- */

static gboolean add_rows(const LkBlock *block, const char *path, const LkReadOptions *options,
                         gboolean has_texts, GStringChunk *strings, GArray *rows, GError **error)
{
    for (size_t i = 0, item = 0; i < block->row_count; i++) {
        const LkRow *read = &block->rows[i];
        if (!read->is_item)
            continue;
        LkPredictionRow row = {
            .line = read->line,
            .label = lk_span_keep(strings, read->label).data,
            .text = has_texts ? lk_span_keep(strings, block->batch.texts[item]).data : NULL,
            .confidence = 1};
        row.has_confidence = options->hint_column && block->batch.hints;
        if (row.has_confidence && !parse_confidence(block->batch.hints[item], &row.confidence))
            return lk_fail(error, LK_ERROR_DATA, "%s:%zu: `%s` is not a number from 0 to 1", path,
                           row.line, options->hint_column);
        g_array_append_val(rows, row);
        item++;
    }
    return TRUE;
}

static gboolean read_data(const char *path, LkReadOptions options, const LkBatch *items,
                          LkPredictionColumns *columns, GStringChunk *strings, GArray *rows,
                          GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return lk_fail(error, LK_ERROR_DATA, "%s: only a label to a line can come through a pipe",
                       path);
    if (!lk_prediction_columns_find(columns, path, &options, items, error))
        return FALSE;
    gboolean has_texts = !columns->answer || columns->text;
    if (columns->answer) { /* the confidence comes as the hint */
        options.label_column = columns->answer;
        options.hint_column = columns->confidence;
        options.text_column = has_texts ? columns->text : columns->answer;
    }
    g_autoptr(LkReader) reader = lk_reader_open(path, &options, LK_READ_LABELS, error);
    g_autoptr(LkBlock) block = lk_block_new();
    GError *failure = NULL;
    while (reader && lk_reader_next(reader, block, &failure) && lk_block_parse(block, &failure) &&
           add_rows(block, path, &options, has_texts, strings, rows, &failure))
        continue;
    if (failure)
        g_propagate_error(error, failure);
    return reader && !failure;
}

GArray *lk_prediction_rows_read(const char *path, const LkReadOptions *options,
                                const LkBatch *items, const LkLabelTable *labels,
                                LkPredictionColumns *columns, GStringChunk *strings, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LkPredictionRow));
    if (!options->format && !options->text_column && !options->label_column &&
        !read_lines(path, options, items->texts[0], labels, strings, rows, error))
        return NULL;
    return rows->len > 0 || read_data(path, *options, items, columns, strings, rows, error)
               ? g_steal_pointer(&rows)
               : NULL;
}
