/* Turns other steps' scores into features, which lets any classifier stack on them. */
#include "asking.h"
#include "plugins/common/label-selection.h"

#include <math.h>

enum { SCALE_PROBABILITY, SCALE_LOG, SCALE_BOTH };

/* Smaller probabilities are left out of the row, and the log scale runs from here up. */
#define MIN_PROBABILITY 1e-3F
/* Items are read in whole sentences of about this many, whose scores stay in the cache. */
#define GROUP_ITEMS 32
/* Labels are chosen on about this many items at most, spread evenly over the training data. */
#define SAMPLE_ITEMS 30000

typedef struct {
    int scale;
    int keep;
    const LkShape *shape;
    const uint32_t *kept; /* the labels of each member in turn */
    size_t kept_count;
} Scores;

static const LkOption options[] = {
    {LK_FIELD(Scores, scale),
     .help = "give each label's probability, its logarithm scaled to run from 0 to 1, or both",
     .type = LK_OPTION_CHOICE, .default_value = "probability",
     .choices = LK_CHOICES("probability", "log", "both")},
    {LK_FIELD(Scores, keep),
     .help = "keep only this many labels of each input: those that tell most about the training "
             "labels; 0 keeps all",
     .type = LK_OPTION_INT, .default_value = "0", .max = LK_MAX_LABELS},
    {0},
};

static size_t count_kept(const Scores *scores, const LkShape *shape, size_t member)
{
    size_t labels = shape->member_labels[member]->count;
    return scores->keep ? MIN((size_t)scores->keep, labels) : labels;
}

static size_t count_all_kept(const Scores *scores, const LkShape *shape)
{
    size_t count = 0;
    for (size_t member = 0; member < shape->member_count; member++)
        count += count_kept(scores, shape, member);
    return count;
}

static size_t group_end(const LkBatch *batch, size_t first)
{
    return lk_sentence_end(batch, MIN(first + GROUP_ITEMS, batch->count) - 1);
}

/* A member's rows for the items from `first` up to `end`, whether given or to be asked for. */
static const float *read_scores(const LkShape *shape, const LkInput *input, size_t member,
                                size_t first, size_t end, Answers *answers, GError **error)
{
    if (input->member_count)
        return lk_scores_row(&input->members[member], first);
    LkBatch group = input->batch;
    group.count = end - first;
    group.texts += first;
    group.hints = group.hints ? group.hints + first : NULL;
    group.starts_sentence = group.starts_sentence ? group.starts_sentence + first : NULL;
    const LkScores *scores = answers_ask(answers, shape, member, &group, FALSE, error);
    return scores ? scores->probabilities : NULL;
}

static gboolean choose_labels(LkFit *fitting, size_t member, size_t count, uint32_t *kept,
                              GError **error)
{
    const LkShape *shape = fitting->shape;
    const LkItems *items = &fitting->train->items;
    size_t labels = shape->member_labels[member]->count;
    if (count == labels) {
        for (uint32_t label = 0; label < count; label++)
            kept[label] = label;
        return TRUE;
    }
    g_auto(LabelSelection) selection = label_selection_new(shape->labels->count, labels);
    g_auto(Answers) answers = {0};
    size_t stride = items->batch.count / SAMPLE_ITEMS + 1;
    for (size_t first = 0, group = 0, end; first < items->batch.count; first = end) {
        end = group_end(&items->batch, first);
        if (group++ % stride)
            continue;
        const float *row =
            read_scores(shape, &fitting->train->input, member, first, end, &answers, error);
        if (!row || !lk_fit_continues(fitting, error))
            return FALSE;
        for (size_t item = first; item < end; item++, row += labels)
            label_selection_add(&selection, items->labels[item], row, items->weights[item]);
    }
    label_selection_choose(&selection, count, kept);
    return TRUE;
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const LkShape *shape = fitting->shape;
    uint32_t *kept = lk_fit_array(fitting, "kept", LK_U32, count_all_kept(self, shape));
    for (size_t member = 0; member < shape->member_count; member++) {
        if (!choose_labels(fitting, member, count_kept(self, shape, member), kept, error))
            return FALSE;
        kept += count_kept(self, shape, member);
    }
    return TRUE;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Scores *scores = self;
    const LkShape *shape = scores->shape = loading->shape;
    scores->kept_count = count_all_kept(scores, shape);
    const uint32_t *kept = scores->kept =
        lk_load_array(loading, "kept", LK_U32, scores->kept_count, error);
    if (!kept)
        return FALSE;
    for (size_t member = 0; member < shape->member_count; member++)
        for (size_t left = count_kept(scores, shape, member); left > 0; left--)
            if (*kept++ >= shape->member_labels[member]->count)
                return lk_fail(error, LK_ERROR_MODEL, "it keeps a label that its input lacks");
    loading->columns = scores->kept_count * (scores->scale == SCALE_BOTH ? 2 : 1);
    return TRUE;
}

static void add_probability(const Scores *scores, uint32_t column, float probability, LkRows *out)
{
    if (probability <= MIN_PROBABILITY)
        return;
    if (scores->scale != SCALE_LOG)
        lk_rows_add(out, column, probability);
    if (scores->scale != SCALE_PROBABILITY)
        lk_rows_add(out, column + (scores->scale == SCALE_BOTH ? scores->kept_count : 0),
                    1 - logf(probability) / logf(MIN_PROBABILITY));
}

typedef struct {
    Answers answers;
    GArray *kept; /* the kept labels' probabilities for a group, item by item */
} Scratch;

static void clear_scratch(void *data)
{
    Scratch *scratch = data;
    answers_clear(&scratch->answers);
    g_clear_pointer(&scratch->kept, g_array_unref);
}

static const float *read_kept(const Scores *scores, const LkCall *call, size_t first, size_t end,
                              GError **error)
{
    const LkShape *shape = scores->shape;
    Scratch *scratch = call->scratch;
    if (!scratch->kept)
        scratch->kept = g_array_new(FALSE, FALSE, sizeof(float));
    float *kept =
        (float *)g_array_set_size(scratch->kept, (end - first) * scores->kept_count)->data;
    for (size_t member = 0, start = 0; member < shape->member_count; member++) {
        const float *row =
            read_scores(shape, &call->input, member, first, end, &scratch->answers, error);
        if (!row)
            return NULL;
        size_t stop = start + count_kept(scores, shape, member);
        for (size_t item = 0; item < end - first;
             item++, row += shape->member_labels[member]->count)
            for (size_t column = start; column < stop; column++)
                kept[item * scores->kept_count + column] = row[scores->kept[column]];
        start = stop;
    }
    return kept;
}

static gboolean featurize(const void *self, const LkCall *call, LkRows *out, GError **error)
{
    const Scores *scores = self;
    for (size_t first = 0, end; first < call->input.batch.count; first = end) {
        end = group_end(&call->input.batch, first);
        const float *kept = read_kept(scores, call, first, end, error);
        if (!kept)
            return FALSE;
        for (size_t item = first; item < end; item++) {
            for (uint32_t column = 0; column < scores->kept_count; column++)
                add_probability(scores, column, *kept++, out);
            lk_rows_end_row(out);
        }
    }
    return TRUE;
}

static void name_column(const void *self, uint32_t column, GString *name)
{
    const Scores *scores = self;
    const LkShape *shape = scores->shape;
    gboolean is_log = scores->scale == SCALE_LOG || column >= scores->kept_count;
    size_t place = column % scores->kept_count, member = 0;
    for (size_t end = 0; (end += count_kept(scores, shape, member)) <= place;)
        member++;
    g_string_append_printf(name, "%s: %sP(%s)", shape->member_names[member], is_log ? "log " : "",
                           shape->member_labels[member]->names[scores->kept[place]]);
}

static void describe(const void *self, LkReport *out)
{
    const Scores *scores = self;
    const LkShape *shape = scores->shape;
    if (!scores->keep)
        return;
    LkTable *table =
        lk_report_table(out, "Kept labels", LK_TABLE_PLAIN, LK_COLUMNS("input", "label"));
    const uint32_t *kept = scores->kept;
    for (size_t member = 0; member < shape->member_count; member++)
        for (size_t left = count_kept(scores, shape, member); left > 0; left--) {
            lk_table_string(table, shape->member_names[member]);
            lk_table_string(table, shape->member_labels[member]->names[*kept++]);
        }
}

LK_PLUGIN(.kind = LK_FEATURIZER, .name = "scores",
          .summary = "classifiers' out-of-fold scores, or saved models' scores, as features",
          .takes = LK_FLOW_SCORES, .gives = LK_FLOW_ROWS, .flags = LK_ASKS_SAVED_MODELS,
          .options = options, .scratch_size = sizeof(Scratch), .clear_scratch = clear_scratch,
          .instance_size = sizeof(Scores), .fit = fit, .load = load, .featurize = featurize,
          .describe = describe, .name_column = name_column);
