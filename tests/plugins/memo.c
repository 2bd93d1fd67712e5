/* A classifier that knows its training texts by heart, and asks its base about any other. */
#include <lidkit/plugin.h>

typedef struct Memo {
    gboolean keep;
    const struct Memo *base;
    const LkLabels *labels;
    GHashTable *by_text; /* the names of labels */
} Memo;

static const LkOption options[] = {
    {LK_FIELD(Memo, keep), .help = "keep the base", .type = LK_OPTION_BOOL,
     .default_value = "true"},
    {0},
};

static const char *recall(const Memo *memo, LkText text)
{
    g_autofree char *key = g_strndup(text.data, text.length);
    const char *label = NULL;
    for (; memo && !label; memo = memo->base)
        label = g_hash_table_lookup(memo->by_text, key);
    return label;
}

static gboolean fit(const void *self, LkFit *fit, G_GNUC_UNUSED GError **error)
{
    const LkItems *items = &fit->train->items;
    g_autoptr(GString) lines = g_string_new(NULL);
    LkTable *before = fit->base ? lk_report_table(fit->report, "Taken for", LK_TABLE_PLAIN,
                                                  LK_COLUMNS("text", "before"))
                                : NULL;
    for (size_t i = 0; i < items->batch.count; i++) {
        LkText text = items->batch.texts[i];
        g_string_append_printf(lines, "%.*s\n%s\n", (int)text.length, text.data,
                               fit->shape->labels->names[items->labels[i]]);
        if (before) {
            lk_table_text(before, text);
            lk_table_string(before, recall(fit->base, text));
        }
    }
    lk_fit_store(fit, "lines", LK_U8, lines->str, lines->len);
    lk_table_count(lk_report_table(fit->report, "Epochs", LK_TABLE_CURVES, LK_COLUMNS("epoch")), 1);
    if (((const Memo *)self)->keep)
        lk_fit_keep_base(fit);
    return TRUE;
}

static gboolean load(void *self, LkLoad *load, GError **error)
{
    Memo *memo = self;
    memo->base = load->base;
    memo->labels = load->shape->labels;
    memo->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    size_t length;
    const char *stored = lk_load_list(load, "lines", LK_U8, &length, error);
    if (!stored)
        return FALSE;
    g_autofree char *text = g_strndup(stored, length);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; line[0] && line[1]; line += 2)
        g_hash_table_insert(memo->by_text, g_strdup(line[0]), g_strdup(line[1]));
    return TRUE;
}

static void clear(void *self)
{
    g_clear_pointer(&((Memo *)self)->by_text, g_hash_table_unref);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    memset(out->probabilities, 0, out->count * out->labels->count * sizeof(float));
    for (size_t item = 0; item < out->count; item++) {
        const char *name = recall(self, call->input.batch.texts[item]);
        int32_t label = name ? lk_labels_find(out->labels, name) : LK_NO_LABEL;
        if (label != LK_NO_LABEL)
            lk_scores_row(out, item)[label] = 1;
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    const LkLabels *labels = ((const Memo *)self)->labels;
    LkTable *table = lk_report_table(out, "Labels", LK_TABLE_PLAIN,
                                     LK_COLUMNS("label", "learned from", "words", "scripts"));
    for (size_t label = 0; label < labels->count; label++) {
        lk_table_string(table, labels->names[label]);
        lk_table_string(table, "rote");
        lk_table_count(table, 100 + (int64_t)label);
        lk_table_string(table, "Zyyy");
    }
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "memo", .summary = "remembers texts",
          .takes = LK_FLOW_TEXT, .flags = LK_STARTS_FROM_BASE, .options = options,
          .instance_size = sizeof(Memo), .fit = fit, .load = load, .clear = clear,
          .predict = predict, .describe = describe);
