/* An opinion formed before the text is read: the item's hint, such as the language of the user's
 * interface; else a default, such as the language of the collection; else none. */
#include <lidkit/plugin.h>

typedef struct {
    const char *default_name;
    int32_t default_label;
    LkLanguages *languages;
} Prior;

static const LkOption options[] = {
    {.name = "default",
     .help = "the label of an item whose hint names none; without it, such an item gets no opinion",
     .type = LK_OPTION_STRING,
     .offset = offsetof(Prior, default_name)},
    {0},
};

static gboolean load(void *self, LkLoad *load, GError **error)
{
    Prior *prior = self;
    const char *name = prior->default_name ? prior->default_name : "";
    prior->languages = lk_languages_new(load->shape->labels);
    prior->default_label = lk_languages_find(prior->languages, (LkText){name, strlen(name)});
    if (*name && prior->default_label == LK_NO_LABEL)
        return lk_fail(error, LK_ERROR_CONFIG, "default: the training data has no label %s", name);
    return TRUE;
}

static void clear(void *self)
{
    g_clear_pointer(&((Prior *)self)->languages, lk_languages_free);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Prior *prior = self;
    const LkText *hints = call->input.batch.hints;
    for (size_t item = 0; item < out->count; item++) {
        int32_t label = hints ? lk_languages_find(prior->languages, hints[item]) : LK_NO_LABEL;
        if (label == LK_NO_LABEL || (call->label_weights && call->label_weights[label] == 0))
            label = prior->default_label;
        float *row = memset(lk_scores_row(out, item), 0, out->labels->count * sizeof *row);
        if (label != LK_NO_LABEL)
            row[label] = 1;
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "prior",
          .summary = "the language that the item's hint names, or a default", .takes = LK_FLOW_TEXT,
          .flags = LK_READS_RAW_BYTES, .options = options, .instance_size = sizeof(Prior),
          .load = load, .clear = clear, .predict = predict);
