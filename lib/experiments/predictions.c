#include "predictions.h"

#include "core/base/span.h"
#include "core/pipeline/answers.h"
#include "lib/languages/labels.h"
#include "lib/languages/thresholds.h"
#include "lib/readers/notes.h"
#include "lib/training/contents.h"
#include "prediction-rows.h"

void lk_predictions_free(LkPredictions *predictions)
{
    g_free(predictions->decisions);
    g_free(predictions->confidences);
    g_free(predictions->column);
    g_free(predictions);
}

/* A blank line ends a sentence. It is an abstention only where that gives each text a line. */
static void drop_blank_lines(GArray *rows, const LkBatch *items)
{
    if (items->unit == LK_UNIT_TEXT && rows->len == items->count)
        return;
    LkPredictionRow *all = (LkPredictionRow *)rows->data;
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++)
        if (*all[i].label)
            all[kept++] = all[i];
    g_array_set_size(rows, kept);
}

/* CSV for spreadsheets has an apostrophe before what would be a formula. */
static gboolean has_text(const LkPredictionRow *row, LkText text)
{
    return !row->text || lk_texts_match(lk_span_of(row->text), text) ||
           (*row->text == '\'' && lk_texts_match(lk_span_of(row->text + 1), text));
}

static char *quote_start(LkText text)
{
    enum { SHOWN_BYTES = 60 };
    char *start = g_utf8_make_valid(text.data, (gssize)MIN(text.length, SHOWN_BYTES));
    return g_strdelimit(start, "\n", ' ');
}

static gboolean check_lined_up(const char *path, const GArray *rows, const LkBatch *items,
                               GError **error)
{
    for (size_t i = 0; i < MIN(rows->len, items->count); i++) {
        const LkPredictionRow *row = &g_array_index(rows, LkPredictionRow, i);
        if (has_text(row, items->texts[i]))
            continue;
        g_autofree char *found = quote_start(lk_span_of(row->text));
        g_autofree char *wanted = quote_start(items->texts[i]);
        return lk_fail(error, LK_ERROR_DATA,
                       "%s:%zu: this does not line up with the scored data: it has '%s' where item "
                       "%zu is '%s'",
                       path, row->line, found, i + 1, wanted);
    }
    return rows->len == items->count ||
           lk_fail(error, LK_ERROR_DATA,
                   "%s does not line up with the scored data: it has %u predictions for %zu items",
                   path, rows->len, items->count);
}

/* Sets each decision to its label's index in `table`. */
static gboolean find_labels(const char *path, const LkReadOptions *options, const GArray *rows,
                            LkLabelTable *table, int32_t *decisions, GError **error)
{
    g_autoptr(LkLabelTable) own = lk_label_table_new();
    for (guint i = 0; i < rows->len; i++) {
        const LkPredictionRow *row = &g_array_index(rows, LkPredictionRow, i);
        if (!g_utf8_validate(row->label, -1, NULL) || strlen(row->label) > LK_MAX_LABEL_BYTES)
            return lk_fail(error, LK_ERROR_DATA, "%s:%zu: a label is at most %d bytes of UTF-8",
                           path, row->line, LK_MAX_LABEL_BYTES);
        gboolean abstains = !*row->label || g_ascii_strcasecmp(row->label, LK_UNDETERMINED) == 0;
        decisions[i] = abstains ? LK_NO_LABEL : lk_label_table_add(own, row->label);
        if (own->all.count > LK_MAX_LABELS)
            return lk_fail(error, LK_ERROR_LIMIT, "%s has more than %d labels, which is the limit",
                           path, LK_MAX_LABELS);
    }

    lk_doubt_labels(&own->all, &table->all, path, options);
    g_autofree int32_t *map = lk_languages_map(&own->all, &table->all);
    gboolean has_any = own->all.count == 0;
    for (size_t label = 0; label < own->all.count; label++) {
        has_any |= map[label] != LK_NO_LABEL;
        if (map[label] == LK_NO_LABEL)
            map[label] = lk_label_table_add(
                table, lk_languages_name_beside(&own->all, label, &table->known));
    }
    for (guint i = 0; i < rows->len; i++)
        decisions[i] = decisions[i] == LK_NO_LABEL ? LK_NO_LABEL : map[decisions[i]];
    return has_any || lk_fail(error, LK_ERROR_DATA,
                              "%s has no label in common with the data; its first is '%s'", path,
                              own->all.names[0]);
}

/* Answers that are all right may be a copy of the gold labels, with the real ones beside them. */
static gboolean check_not_gold(const char *path, const LkPredictionColumns *columns,
                               const LkItems *gold, const int32_t *decisions, GError **error)
{
    return !columns->rival ||
           memcmp(decisions, gold->labels, gold->batch.count * sizeof *decisions) != 0 ||
           lk_fail_on_rival_columns(path, columns->answer, columns->rival, error);
}

LkPredictions *lk_predictions_read(const char *path, const LkReadOptions *options,
                                   const LkItems *gold, LkLabelTable *labels, GError **error)
{
    const LkBatch *items = &gold->batch;
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1 << 16);
    g_auto(LkPredictionColumns) columns = {0};
    g_autoptr(GArray) rows =
        lk_prediction_rows_read(path, options, items, labels, &columns, strings, error);
    if (!rows)
        return NULL;
    drop_blank_lines(rows, items);
    g_autoptr(LkPredictions) predictions = g_new(LkPredictions, 1);
    *predictions = (LkPredictions){.count = items->count,
                                   .decisions = g_new0(int32_t, items->count),
                                   .confidences = g_new0(float, items->count),
                                   .column = g_strdup(columns.answer)};
    if (!check_lined_up(path, rows, items, error) ||
        !find_labels(path, options, rows, labels, predictions->decisions, error) ||
        !check_not_gold(path, &columns, gold, predictions->decisions, error) ||
        !lk_check_memory((double)items->count * (double)labels->all.count * sizeof(float),
                         "score the data in parts", error))
        return NULL;
    for (size_t i = 0; i < items->count; i++) {
        const LkPredictionRow *row = &g_array_index(rows, LkPredictionRow, i);
        predictions->confidences[i] =
            predictions->decisions[i] == LK_NO_LABEL ? 0 : row->confidence;
        predictions->has_confidences |= row->has_confidence;
    }
    return g_steal_pointer(&predictions);
}

void lk_predictions_drop_unsure(LkPredictions *predictions, const LkRequest *request,
                                const LkBatch *items, const LkLabels *labels, GPtrArray *unknown)
{
    const LkThresholds *given = request->least_confidences;
    g_autoptr(LkThresholds) own = given ? lk_thresholds_for_labels(given, labels, unknown) : NULL;
    LkRequest for_file = {.min_confidence = request->min_confidence, .least_confidences = own};
    for (size_t i = 0; i < predictions->count; i++) {
        int32_t label = predictions->decisions[i];
        if (label != LK_NO_LABEL &&
            !lk_request_accepts(&for_file, label, predictions->confidences[i], items->texts[i])) {
            predictions->decisions[i] = LK_NO_LABEL;
            predictions->confidences[i] = 0;
        }
    }
}

void lk_predictions_to_scores(const LkPredictions *predictions, const LkLabels *labels,
                              gboolean with_rows, LkOutput *output)
{
    size_t count = predictions->count;
    output->scores =
        (LkScores){.count = count,
                   .labels = labels,
                   .probabilities = with_rows ? g_new0(float, count * labels->count) : NULL,
                   .decisions = g_memdup2(predictions->decisions, count * sizeof(int32_t)),
                   .confidences = g_memdup2(predictions->confidences, count * sizeof(float))};
    for (size_t i = 0; with_rows && i < count; i++)
        if (predictions->decisions[i] != LK_NO_LABEL)
            lk_scores_row(&output->scores, i)[predictions->decisions[i]] = 1;
}
