#include "prediction-rows.h"

#include "core/base/span.h"
#include "lib/training/contents.h"

#include <lidkit/options.h>

#define FASTTEXT_PREFIX "__label__"

/* A file may hold the gold labels too, as `label`. */
static const char *const answer_columns[] = {"predicted",       "prediction",     "pred",
                                             "predicted_label", "detected_label", NULL};
static const char *const label_columns[] = {"label", "tag", "lang", "language", NULL};
static const char *const confidence_columns[] = {"detected_confidence", "confidence", "probability",
                                                 NULL};
static const char *const text_columns[] = {"word", "token", "text", "sentence", "query", NULL};
static const char *const other_columns[] = {"",     "id",    "index", "row",
                                            "gold", "score", "hint",  NULL};

static gboolean is_one_of(LkText name, const char *const *names)
{
    while (*names && !lk_span_is(name, *names))
        names++;
    return *names != NULL;
}

/* fastText's probabilities pass 1 by a rounding. */
static gboolean parse_confidence(LkText text, float *confidence)
{
    g_autofree char *digits = g_strndup(text.data, text.length);
    char *end;
    double number = g_ascii_strtod(digits, &end);
    *confidence = (float)MIN(number, 1);
    return end > digits && *end == '\0' && number >= 0 && number < 1.001;
}

static const char *keep(GStringChunk *strings, LkText text)
{
    return g_string_chunk_insert_len(strings, text.data, (gssize)text.length);
}

/* ---- A label to a line ---- */

/* Cuts "de,0.93" or "de;0.93" in two. */
static void part_at_comma(LkText *label, LkText *rest)
{
    for (const char *separator = ",;"; *separator && !rest->length; separator++) {
        LkText after = *label, before = lk_span_take_until(&after, *separator);
        if (lk_span_has(after, '.')) {
            *label = before;
            *rest = after;
        }
    }
}

/* In "7<TAB>1", the first is more likely a row's number than a label. */
static gboolean are_whole_numbers(LkText label, LkText rest)
{
    return label.length && g_ascii_isdigit(*label.data) && rest.length && !lk_span_has(rest, '.');
}

/* Takes "de", "de 0.93" and "__label__de 0.93", and passes over any runners-up. */
static gboolean parse_answer(LkText line, GStringChunk *strings, LkPredictionRow *row)
{
    LkText rest = lk_text_trim(line);
    LkText label = lk_span_take_first_word(&rest);
    part_at_comma(&label, &rest);
    gboolean is_numbered = are_whole_numbers(label, rest);
    if (lk_span_starts_with(label, FASTTEXT_PREFIX))
        label = lk_span_between(label.data + strlen(FASTTEXT_PREFIX), lk_span_end(label));
    row->label = keep(strings, label);
    row->confidence = 1;
    return !is_numbered && !strpbrk(row->label, ",;{\"") &&
           (rest.length == 0 || lk_span_starts_with(rest, FASTTEXT_PREFIX) ||
            parse_confidence(lk_span_take_first_word(&rest), &row->confidence));
}

/* Takes "en,de", where a text may have several labels, perhaps with a tab and a confidence. */
static gboolean parse_list(LkText line, const LkLabelTable *labels, GStringChunk *strings,
                           LkPredictionRow *row)
{
    LkText rest = lk_text_trim(line);
    const char *list = keep(strings, lk_span_take_until(&rest, '\t'));
    if (!g_utf8_validate(list, -1, NULL) || !lk_is_list_of_labels(list, labels))
        return FALSE;
    row->label = list;
    row->confidence = 1;
    return rest.length == 0 || parse_confidence(lk_span_take_first_word(&rest), &row->confidence);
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
            gboolean is_answer =
                parse_answer(text, strings, &row) || parse_list(text, labels, strings, &row);
            LkText label = lk_span_of(row.label);
            gboolean has_more = lk_text_trim(text).length > label.length;
            if (!has_begun && (!is_answer || (has_more && lk_texts_match(label, first_text))))
                return g_array_set_size(rows, 0) != NULL;
            if (!is_answer)
                return lk_fail(error, LK_ERROR_DATA,
                               "%s:%zu: expected a label, with at most a confidence from 0 to 1 "
                               "after it, as on the lines above",
                               path, line);
            if (has_begun || !(is_one_of(label, answer_columns) || is_one_of(label, label_columns)))
                g_array_append_val(rows, row);
            has_begun |= label.length > 0;
        }
    }
    if (failure)
        g_propagate_error(error, failure);
    return reader && !failure;
}

/* ---- Labelled data ---- */

static const char *find_column(const char *const *columns, const char *const *names)
{
    for (; *names; names++)
        for (const char *const *column = columns; *column; column++)
            if (g_ascii_strcasecmp(*column, *names) == 0)
                return *column;
    return NULL;
}

static const char *find_text_column(const char *const *columns, const char *label_column)
{
    const char *usual = find_column(columns, text_columns);
    for (; !usual && *columns; columns++) {
        LkText name = lk_span_of(*columns);
        if (g_ascii_strcasecmp(*columns, label_column) != 0 && !is_one_of(name, label_columns) &&
            !is_one_of(name, confidence_columns) && !is_one_of(name, other_columns))
            return *columns;
    }
    return usual;
}

/* A reader knows a header by a usual name in it, or by the name of the column that it is asked for.
 */
static LkReader *open_at_header(const char *path, LkReadOptions options)
{
    const char *given = options.text_column;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, "1");
    g_strv_builder_addv(
        builder,
        (const char **)(options.label_column ? LK_CHOICES(options.label_column) : answer_columns));
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (char **name = names; *name; name++) {
        options.text_column = *name;
        g_autoptr(LkReader) reader = lk_reader_open(path, &options, 0, NULL);
        if (reader && lk_reader_layout(reader)->columns)
            return g_steal_pointer(&reader);
    }
    options.text_column = given;
    return lk_reader_open(path, &options, 0, NULL);
}

/* Where the file has a header, names the columns in `options`; the confidence comes as the hint.
 * Returns whether the file has texts. */
static gboolean choose_columns(const char *path, LkReadOptions *options, GStringChunk *strings)
{
    g_autoptr(LkReader) reader = open_at_header(path, *options);
    const char *const *columns = reader ? lk_reader_layout(reader)->columns : NULL;
    if (!columns)
        return TRUE;
    const char *label = options->label_column
                            ? find_column(columns, LK_CHOICES(options->label_column))
                            : find_column(columns, answer_columns);
    if (!label && (options->label_column || !(label = find_column(columns, label_columns))))
        return TRUE;
    const char *confidence = find_column(columns, confidence_columns);
    const char *text =
        options->text_column ? options->text_column : find_text_column(columns, label);
    options->label_column = g_string_chunk_insert(strings, label);
    options->hint_column = confidence ? g_string_chunk_insert(strings, confidence) : NULL;
    options->text_column = g_string_chunk_insert(strings, text ? text : label);
    return text != NULL;
}

static gboolean add_rows(const LkBlock *block, const char *path, const LkReadOptions *options,
                         gboolean has_texts, GStringChunk *strings, GArray *rows, GError **error)
{
    for (size_t i = 0, item = 0; i < block->row_count; i++) {
        const LkRow *read = &block->rows[i];
        if (!read->is_item)
            continue;
        LkPredictionRow row = {.line = read->line,
                               .label = keep(strings, read->label),
                               .text = has_texts ? keep(strings, block->batch.texts[item]) : NULL,
                               .confidence = 1};
        if (options->hint_column && block->batch.hints &&
            !parse_confidence(block->batch.hints[item], &row.confidence))
            return lk_fail(error, LK_ERROR_DATA, "%s:%zu: `%s` is not a number from 0 to 1", path,
                           row.line, options->hint_column);
        g_array_append_val(rows, row);
        item++;
    }
    return TRUE;
}

static gboolean read_data(const char *path, LkReadOptions options, GStringChunk *strings,
                          GArray *rows, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return lk_fail(error, LK_ERROR_DATA, "%s: only a label to a line can come through a pipe",
                       path);
    gboolean has_texts = choose_columns(path, &options, strings);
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

GArray *lk_prediction_rows_read(const char *path, const LkReadOptions *options, LkText first_text,
                                const LkLabelTable *labels, GStringChunk *strings, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(LkPredictionRow));
    if (!options->format && !options->text_column && !options->label_column &&
        !read_lines(path, options, first_text, labels, strings, rows, error))
        return NULL;
    return rows->len > 0 || read_data(path, *options, strings, rows, error) ? g_steal_pointer(&rows)
                                                                            : NULL;
}
