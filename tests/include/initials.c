/* A plugin of ABI version 1, frozen like its header: it counts the first bytes of texts. */
#include "plugin-1.h"

typedef struct {
    int unused;
    double alpha;
    const float *counts; /* 256 x labels */
} Initials;

static const LkOption options[] = {
    {.name = "unused",
     .help = "nothing",
     .type = LK_OPTION_CHOICE,
     .default_value = "b",
     .choices = LK_CHOICES("a", "b")},
    {.name = "alpha",
     .help = "added to every count",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Initials, alpha),
     .default_value = "1",
     .max = 10},
    {0},
};

static size_t initial(LkText text)
{
    return text.length ? (uint8_t)text.data[0] : 0;
}

static gboolean fit(G_GNUC_UNUSED const void *self, LkFit *fitting, GError **error)
{
    const LkItems *items = &fitting->train->items;
    size_t labels = fitting->shape->labels->count;
    float *counts = lk_fit_array(fitting, "counts", LK_F32, 256 * labels);
    for (size_t item = 0; item < items->batch.count; item++)
        counts[initial(items->batch.texts[item]) * labels + items->labels[item]] +=
            items->weights[item];
    return lk_fit_continues(fitting, error);
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Initials *initials = self;
    initials->counts =
        lk_load_array(loading, "counts", LK_F32, 256 * loading->shape->labels->count, error);
    return initials->counts != NULL;
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Initials *initials = self;
    size_t labels = out->labels->count;
    for (size_t item = 0; item < out->count; item++) {
        const float *counts = initials->counts + initial(call->input.batch.texts[item]) * labels;
        for (size_t label = 0; label < labels; label++)
            lk_scores_row(out, item)[label] = counts[label] + (float)initials->alpha;
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "initials", .summary = "counts first bytes",
          .takes = LK_FLOW_TEXT, .options = options, .instance_size = sizeof(Initials), .fit = fit,
          .load = load, .predict = predict);
