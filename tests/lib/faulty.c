/* A plugin of the kind KIND, which is sound until its option `fault` breaks one promise. */
#include <lidkit/plugin.h>

#include <math.h>

#ifndef KIND
#define KIND LK_CLASSIFIER
#endif
#ifndef TAKES
#define TAKES LK_FLOW_TEXT
#endif
#ifndef SIZE_OFFSET
#define SIZE_OFFSET offsetof(Faulty, size)
#endif

typedef struct {
    const char *fault;
    int size;
    const LkShape *shape;
} Faulty;

static const LkOption options[] = {
    {"fault", "what to get wrong", LK_OPTION_STRING, offsetof(Faulty, fault), .required = TRUE},
    {"size", "unused", LK_OPTION_INT, SIZE_OFFSET, .min = 7, .max = 9, .required = TRUE},
    {0},
};

static size_t items_in_last_fit;

static gboolean has(const void *self, const char *fault)
{
    return g_str_equal(((const Faulty *)self)->fault, fault);
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const LkItems *items = &fitting->train->items;
    if (has(self, "untrainable") || (has(self, "words-only") && items->batch.unit != LK_UNIT_WORD))
        return lk_fail(error, LK_ERROR_CONFIG, "needs other data");
    gboolean has_last_label = FALSE;
    for (size_t item = 0; item < items->batch.count; item++)
        has_last_label |= (size_t)items->labels[item] + 1 == fitting->shape->labels->count;
    if ((has(self, "needs-every-label") && !has_last_label) ||
        (has(self, "needs-two-labels") && fitting->shape->labels->count < 2))
        return lk_fail(error, LK_ERROR_TRAINING, "a label is missing");

    items_in_last_fit = items->batch.count;
    uint32_t *state = lk_fit_array(fitting, "state", LK_U32, 1);
    *state = has(self, "thread-count") ? fitting->threads : 0;
    return TRUE;
}

static gboolean load(void *self, LkLoad *loading, G_GNUC_UNUSED GError **error)
{
    ((Faulty *)self)->shape = loading->shape;
    loading->columns = 2;
    return TRUE;
}

static gboolean preprocess(const void *self, const LkCall *call, LkTexts *out,
                           G_GNUC_UNUSED GError **error)
{
    for (size_t item = 0; item < call->input.batch.count; item++) {
        LkText text = call->input.batch.texts[item];
        if (has(self, "cuts-characters"))
            text.length = MIN(text.length, 1);
        if (text.length > 0 || !has(self, "drops-empty"))
            lk_texts_add(out, text);
    }
    return TRUE;
}

static gboolean featurize(const void *self, const LkCall *call, LkRows *out,
                          G_GNUC_UNUSED GError **error)
{
    for (size_t item = 0; item < call->input.batch.count; item++) {
        float length = (float)call->input.batch.texts[item].length;
        if (has(self, "peeks") && call->input.batch.hints)
            length += (float)call->input.batch.hints[item].length;
        lk_rows_add(out, has(self, "wide") ? 2 : 1, has(self, "divides") ? 1 / length : length);
        if (has(self, "repeats") || (has(self, "doubles") && call->may_repeat_columns))
            lk_rows_add(out, 1, 1);
        lk_rows_end_row(out);
    }
    return TRUE;
}

static gboolean ask_member(const Faulty *self, const LkBatch *batch, GError **error)
{
    size_t width = self->shape->member_labels[0]->count;
    g_autofree float *numbers = g_new(float, batch->count *(width + 1));
    g_autofree int32_t *decisions = g_new(int32_t, batch->count);
    LkScores scores = {
        .confidences = numbers, .probabilities = numbers + batch->count, .decisions = decisions};
    return lk_shape_ask(self->shape, 0, batch, &scores, error);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out, GError **error)
{
    if ((TAKES & LK_FLOW_MODELS) && !ask_member(self, &call->input.batch, error))
        return FALSE;
    size_t lead = has(self, "global")                      ? items_in_last_fit
                  : has(self, "batch")                     ? out->count
                  : has(self, "sloppy") && call->best_only ? 3
                                                           : 2;
    for (size_t item = 0; item < out->count; item++)
        for (size_t label = 0; label < out->labels->count; label++)
            lk_scores_row(out, item)[label] = label == 0 ? (float)lead : 1;
    lk_scores_normalize(out, has(self, "unweighted") ? NULL : call->label_weights);
    if (has(self, "unscaled"))
        out->probabilities[0] += 1;
    if (has(self, "unsure"))
        out->confidences[0] = NAN;
    return TRUE;
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out, GError **error)
{
    static int calls;
    for (size_t item = 0; has(self, "known-labels") && item < outcome->items.batch.count; item++)
        if ((size_t)outcome->items.labels[item] >= outcome->scores->labels->count)
            return lk_fail(error, LK_ERROR_DATA, "a gold label is unknown");
    if (!has(self, "silent"))
        lk_report_metric(out, "number", has(self, "unsteady") ? ++calls : 1);
    return TRUE;
}

LK_PLUGIN(.kind = KIND, .name = "faulty", .summary = "breaks a promise", .takes = TAKES,
          .gives = LK_FLOW_ROWS, .flags = LK_IGNORES_CONTEXT, .options = options,
          .instance_size = sizeof(Faulty), .fit = KIND == LK_EVALUATOR ? NULL : fit, .load = load,
          .preprocess = preprocess, .featurize = featurize, .predict = predict,
          .evaluate = evaluate);
