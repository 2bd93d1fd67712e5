#include "observe.h"

#include "core/pipeline/pieces.h"
#include "rig.h"

#include <math.h>

#define SUM_TOLERANCE 1e-3
#define QUOTED_BYTES 40

typedef struct {
    size_t item, key;
    double value;
} Entry;

/* One item of one call. A function that takes this returns what is wrong, or NULL. */
typedef struct {
    const LkStage *stage;
    const LkObserveOptions *options;
    size_t item;   /* in the call */
    size_t number; /* in the whole batch */
    GArray *record;
} Observation;

static void note(const Observation *seen, size_t key, double value)
{
    g_array_append_vals(seen->record, &(Entry){seen->number, key, value}, 1);
}

static gboolean fail_on_item(LkText text, const char *fault, const char *occasion, GError **error)
{
    g_autofree char *start = g_utf8_make_valid(text.data, (gssize)MIN(text.length, QUOTED_BYTES));
    return lk_fail(error, LK_ERROR_PLUGIN, "for '%s', %s%s", start, fault, occasion);
}

/* ---- Each kind of output ---- */

static const char *record_text(const Observation *seen)
{
    LkText text = seen->stage->output.texts.spans[seen->item];
    const char *at = text.data;
    const char *end = text.data + text.length;
    while (!g_utf8_validate_len(at, end - at, &at))
        if (*at++ != '\0')
            return "it gives text that is not UTF-8";
    for (size_t i = 0; i < text.length; i++)
        note(seen, i, text.data[i]);
    return NULL;
}

static int by_key(const void *left, const void *right)
{
    const Entry *first = left;
    const Entry *second = right;
    return (first->key > second->key) - (first->key < second->key);
}

/* Sorts the entries from `first` on and adds up those of one column. Says whether any repeated. */
static gboolean merge_columns(GArray *record, guint first)
{
    if (record->len == first)
        return FALSE;
    Entry *entries = (Entry *)record->data;
    qsort(entries + first, record->len - first, sizeof *entries, by_key);
    guint last = first;
    for (guint i = first + 1; i < record->len; i++) {
        if (entries[i].key == entries[last].key)
            entries[last].value += entries[i].value;
        else
            entries[++last] = entries[i];
    }
    gboolean repeated = last + 1 < record->len;
    g_array_set_size(record, last + 1);
    return repeated;
}

static const char *record_row(const Observation *seen)
{
    const LkRows *rows = &seen->stage->output.rows;
    gboolean is_sequence = seen->stage->step->plugin->gives == LK_FLOW_SEQUENCES;
    size_t start = rows->starts[seen->item];
    size_t end = rows->starts[seen->item + 1];
    if (start > end || end > rows->size)
        return "its row ends before it starts, or past `size`";
    guint first = seen->record->len;
    for (size_t i = start; i < end; i++) {
        if (rows->indices[i] >= seen->stage->step->columns)
            return "it gives a column past the `columns` that `load` set";
        if (!isfinite(rows->values[i]))
            return "it gives a value that is not finite";
        if (is_sequence && rows->values[i] != 1)
            return "it gives an id whose value is not 1";
        note(seen, rows->indices[i], rows->values[i]);
    }
    if (!is_sequence && merge_columns(seen->record, first) && !seen->stage->call.may_repeat_columns)
        return "it repeats a column, though `may_repeat_columns` is not set";
    return NULL;
}

static const char *find_probability_fault(const LkScores *scores, size_t item, const float *weights)
{
    const float *row = lk_scores_row(scores, item);
    double total = 0;
    for (size_t label = 0; label < scores->labels->count; label++) {
        if (!(row[label] >= 0))
            return "a probability is negative or not a number";
        if (weights && weights[label] == 0 && row[label] > 0)
            return "a label of weight 0 has a probability: apply `label_weights`";
        total += row[label];
    }
    int32_t decision = scores->decisions[item];
    if (decision == LK_NO_LABEL)
        return total == 0 ? NULL : "it abstains, but its probabilities are not all 0";
    if (fabs(total - 1) > SUM_TOLERANCE)
        return "its probabilities do not sum to 1";
    if (!(scores->confidences[item] >= 0 &&
          scores->confidences[item] <= row[decision] + SUM_TOLERANCE))
        return "its confidence is not from 0 to its decision's probability";
    return NULL;
}

static const char *record_scores(const Observation *seen)
{
    const LkScores *scores = &seen->stage->output.scores;
    const float *weights = seen->options->label_weights;
    int32_t decision = scores->decisions[seen->item];
    if (weights && decision != LK_NO_LABEL && weights[decision] == 0)
        return "it decides for a label of weight 0: apply `label_weights`";
    /* Rounding may tip a tie either way, so the confidence stands for the decision. */
    note(seen, 0, decision == LK_NO_LABEL ? 0 : scores->confidences[seen->item]);
    if (seen->options->decisions_only) {
        note(seen, 1, decision);
        return NULL;
    }
    for (size_t label = 0; label < scores->labels->count; label++)
        note(seen, label + 1, lk_scores_row(scores, seen->item)[label]);
    return find_probability_fault(scores, seen->item, weights);
}

/* ---- Batches ---- */

static LkStage *find_subject(const LkPredictor *predictor)
{
    LkStage *stage = predictor->stages;
    while (!g_str_equal(stage->step->node->name, LK_SUBJECT))
        stage++;
    return stage;
}

static size_t end_of_call(const LkBatch *batch, size_t first, size_t sentences)
{
    for (size_t i = 0; first < batch->count && (sentences == 0 || i < sentences); i++)
        first = lk_sentence_end(batch, first);
    return first;
}

GArray *lk_observe(const LkModel *model, const LkBatch *batch, const LkObserveOptions *options,
                   GError **error)
{
    g_autoptr(GArray) record = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(LkPredictor) predictor = lk_predictor_new(model->steps);
    LkStage *stage = find_subject(predictor);
    stage->may_repeat_columns = options->allows_shortcuts;
    LkKind kind = stage->step->plugin->kind;
    const char *(*record_item)(const Observation *) = kind == LK_PREPROCESSOR ? record_text
                                                      : kind == LK_FEATURIZER ? record_row
                                                                              : record_scores;
    LkQuery query = {.label_weights = options->label_weights,
                     .best_only = options->allows_shortcuts};

    for (size_t first = 0, end; first < batch->count; first = end) {
        end = end_of_call(batch, first, options->sentences_per_call);
        LkBatch call = lk_batch_slice(batch, first, end - first);
        if (!lk_predictor_run(predictor, &call, &query, error))
            return NULL;
        for (size_t item = 0; item < call.count; item++) {
            const char *fault =
                record_item(&(Observation){stage, options, item, first + item, record});
            if (fault) {
                fail_on_item(call.texts[item], fault, "", error);
                return NULL;
            }
        }
    }
    return g_steal_pointer(&record);
}

gboolean lk_records_agree(const GArray *expected, const GArray *actual, double tolerance,
                          const LkBatch *batch, const char *occasion, GError **error)
{
    static const Entry none = {.item = SIZE_MAX};
    for (guint i = 0; i < MAX(expected->len, actual->len); i++) {
        Entry one = i < expected->len ? g_array_index(expected, Entry, i) : none;
        Entry other = i < actual->len ? g_array_index(actual, Entry, i) : none;
        if (one.item != other.item || one.key != other.key ||
            !(fabs(one.value - other.value) <= tolerance * MAX(1, fabs(one.value))))
            return fail_on_item(batch->texts[MIN(one.item, other.item)], "its output changes ",
                                occasion, error);
    }
    return TRUE;
}
