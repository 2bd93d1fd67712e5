#include "prediction-columns.h"

#include "core/base/span.h"
#include "lib/training/contents.h"

#include <lidkit/options.h>

#define DETECTED "detected_"
#define MAX_COLUMNS_SEARCHED 32

static const char *const answer_names[] = {"predicted",
                                           "prediction",
                                           "predictions",
                                           "pred",
                                           "y_pred",
                                           "predicted_label",
                                           "pred_label",
                                           "predicted_lang",
                                           "predicted_language",
                                           "detected_label",
                                           NULL};
static const char *const label_names[] = {"label", "tag", "lang", "language", NULL};
static const char *const confidence_names[] = {"confidence", "probability", NULL};
static const char *const text_names[] = {"word", "token", "text", "sentence", "query", NULL};
static const char *const other_names[] = {"",     "id",  "index",  "row",   "score",
                                          "hint", "top", "shares", "spans", NULL};

gboolean lk_names_answer_column(LkText name)
{
    return lk_span_is_one_of(name, answer_names) || lk_span_is_one_of(name, label_names);
}

/* Without the prefixes that `detect` adds. */
static LkText stem_of(const char *name)
{
    while (name && g_str_has_prefix(name, DETECTED))
        name += strlen(DETECTED);
    return lk_span_of(name);
}

/* `detect` writes "label" and then "confidence" or "shares". */
static gboolean is_from_detect(const char *const *column)
{
    LkText next = stem_of(column[1]);
    return lk_span_is(stem_of(*column), "label") &&
           (g_str_has_prefix(*column, DETECTED) || lk_span_is(next, "confidence") ||
            lk_span_is(next, "shares"));
}

static gboolean has_known_use(const char *name)
{
    LkText stem = stem_of(name);
    return lk_span_is_one_of(stem, confidence_names) || lk_span_is_one_of(stem, text_names) ||
           lk_span_is_one_of(stem, other_names) || g_pattern_match_simple("label_?", stem.data) ||
           g_pattern_match_simple("confidence_?", stem.data);
}

static const char *const *find_column(const char *const *columns, const char *const *names)
{
    for (; *names; names++)
        for (const char *const *column = columns; *column; column++)
            if (g_ascii_strcasecmp(*column, *names) == 0)
                return column;
    return NULL;
}

gboolean lk_fail_on_rival_columns(const char *path, const char *one, const char *other,
                                  GError **error)
{
    return lk_fail(error, LK_ERROR_DATA,
                   "%s: the answers could be in \"%s\" or in \"%s\"; name their column, as in "
                   "`--predictions %s:%s` or with label_column",
                   path, one, other, path, other);
}

/* The one column with an answer's name, or the newest of those that `detect` added; or else the one
 * with a label's name. NULL where there is none, and with an error where there are several. */
static const char *const *find_answers(const char *path, const char *const *columns, GError **error)
{
    const char *const *newest = NULL;
    for (const char *const *column = columns; *column; column++)
        newest = is_from_detect(column) ? column : newest;
    const char *const *names =
        newest || find_column(columns, answer_names) ? answer_names : label_names;
    const char *const *found = newest;
    for (const char *const *column = columns; *column; column++) {
        if (is_from_detect(column) || !lk_span_is_one_of(lk_span_of(*column), names))
            continue;
        if (found) {
            lk_fail_on_rival_columns(path, *found, *column, error);
            return NULL;
        }
        found = column;
    }
    return found;
}

/* One that follows another of `detect`'s labels is that label's. */
static const char *find_confidences(const char *const *columns, const char *const *answers)
{
    if (lk_span_is_one_of(stem_of(answers[1]), confidence_names))
        return answers[1];
    const char *const *found = find_column(columns, confidence_names);
    return found && !is_from_detect(answers) && (found == columns || !is_from_detect(found - 1))
               ? *found
               : NULL;
}

/* Whether a column starts with the first item's text, or mostly with texts of any items. */
static gboolean holds_texts(const char *path, LkReadOptions options, const char *column,
                            const LkBatch *items)
{
    options.text_column = column;
    options.warn = NULL;
    g_autoptr(LkReader) reader = lk_reader_open(path, &options, 0, NULL);
    g_autoptr(LkBlock) block = lk_block_new();
    if (!reader || !lk_reader_next(reader, block, NULL) || !lk_block_parse(block, NULL) ||
        !block->batch.count)
        return FALSE;
    const LkBatch *cells = &block->batch;
    if (lk_texts_match(cells->texts[0], items->texts[0]))
        return TRUE;
    g_autoptr(GHashTable) unmatched = g_hash_table_new(lk_span_hash, lk_spans_equal);
    for (size_t i = 0; i < cells->count; i++)
        if (cells->texts[i].length && !g_ascii_isdigit(*cells->texts[i].data))
            g_hash_table_add(unmatched, (gpointer)&cells->texts[i]);
    size_t distinct = g_hash_table_size(unmatched);
    for (size_t i = 0; i < items->count; i++)
        g_hash_table_remove(unmatched, &items->texts[i]);
    return 4 * distinct > cells->count && 2 * g_hash_table_size(unmatched) < distinct;
}

/* A reader knows a header by a usual name in it, or by the name of the column that it is asked for.
 */
static LkReader *open_at_header(const char *path, LkReadOptions options)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, options.text_column ? options.text_column : "1");
    g_strv_builder_add_many(builder, options.label_column, NULL);
    g_strv_builder_addv(builder, (const char **)answer_names);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    options.warn = NULL;
    for (char **name = names; *name; name++) {
        options.text_column = *name;
        g_autoptr(LkReader) reader = lk_reader_open(path, &options, 0, NULL);
        if (reader && lk_reader_layout(reader)->columns)
            return g_steal_pointer(&reader);
    }
    return NULL;
}

/* Looks through the columns of unknown use. */
static void find_texts_and_rival(LkPredictionColumns *found, const char *path,
                                 const LkReadOptions *options, const char *const *columns,
                                 const char *const *answers, const LkBatch *items)
{
    gboolean may_be_gold =
        !options->label_column && lk_span_is_one_of(lk_span_of(*answers), label_names);
    size_t searched = 0;
    for (const char *const *column = columns; *column; column++) {
        if (column == answers || has_known_use(*column) || !g_strcmp0(*column, found->text))
            continue;
        if (!found->text && !lk_names_answer_column(stem_of(*column)) &&
            searched++ < MAX_COLUMNS_SEARCHED && holds_texts(path, *options, *column, items))
            found->text = g_strdup(*column);
        else if (may_be_gold && !found->rival && (column > answers || !is_from_detect(answers)))
            found->rival = g_strdup(*column);
    }
}

gboolean lk_prediction_columns_find(LkPredictionColumns *found, const char *path,
                                    const LkReadOptions *options, const LkBatch *items,
                                    GError **error)
{
    g_autoptr(LkReader) reader = open_at_header(path, *options);
    if (!reader)
        return TRUE;
    const char *const *columns = lk_reader_layout(reader)->columns;
    GError *doubt = NULL;
    const char *const *answers = options->label_column
                                     ? find_column(columns, LK_CHOICES(options->label_column))
                                     : find_answers(path, columns, &doubt);
    if (doubt)
        g_propagate_error(error, doubt);
    if (!answers) /* the reader may know it by its number or its path, or else says what it has */
        return !doubt;
    const char *const *texts = find_column(columns, text_names);
    found->answer = g_strdup(*answers);
    found->confidence = g_strdup(find_confidences(columns, answers));
    found->text = g_strdup(options->text_column ? options->text_column : texts ? *texts : NULL);
    find_texts_and_rival(found, path, options, columns, answers, items);
    return TRUE;
}

void lk_prediction_columns_clear(LkPredictionColumns *columns)
{
    g_free(columns->answer);
    g_free(columns->confidence);
    g_free(columns->text);
    g_free(columns->rival);
}
