/* The most confident mistakes: where a model, or the gold labels, are most surely wrong. */
#include <lidkit/plugin.h>

typedef struct {
    int top;
    int context;
    int max_characters;
} Errors;

static const LkOption options[] = {
    {LK_FIELD(Errors, top), .help = "how many mistakes to list", .type = LK_OPTION_INT,
     .default_value = "20", .min = 1, .max = 1000000},
    {LK_FIELD(Errors, context), .help = "how many words to show on each side of a mistaken word",
     .type = LK_OPTION_INT, .default_value = "4", .min = 0, .max = 100},
    {LK_FIELD(Errors, max_characters), .help = "the length at which a text is cut short",
     .type = LK_OPTION_INT, .default_value = "200", .min = 1, .max = 100000},
    {0},
};

/* Many confidences round to 1; the gold label's probability still tells those apart. */
static int surer_first(const void *left, const void *right, void *data)
{
    const LkOutcome *outcome = data;
    size_t first = *(const size_t *)left, second = *(const size_t *)right;
    float lead = outcome->scores->confidences[second] - outcome->scores->confidences[first];
    if (lead == 0)
        lead = outcome->gold_probabilities[first] - outcome->gold_probabilities[second];
    return (lead > 0) - (lead < 0);
}

static void append_shortened(GString *out, LkText text, int max_characters)
{
    const char *end = text.data + text.length, *cut = text.data;
    while (cut < end && max_characters--)
        cut = g_utf8_next_char(cut);
    g_string_append_len(out, text.data, MIN(cut, end) - text.data);
    if (cut < end)
        g_string_append(out, "…");
}

static gboolean starts_sentence(const LkBatch *batch, size_t item)
{
    return item == 0 || item == batch->count || !batch->starts_sentence ||
           batch->starts_sentence[item];
}

/* "… the words [before] and after …" */
static void append_in_context(GString *out, const Errors *errors, const LkBatch *batch, size_t item)
{
    size_t first = item, end = item + 1, reach = errors->context;
    while (item - first < reach && !starts_sentence(batch, first))
        first--;
    while (end - item <= reach && !starts_sentence(batch, end))
        end++;

    g_string_append(out, starts_sentence(batch, first) ? "" : "… ");
    for (size_t word = first; word < end; word++) {
        g_string_append(out, word > first ? " " : "");
        g_string_append(out, word == item ? "[" : "");
        append_shortened(out, batch->texts[word], errors->max_characters);
        g_string_append(out, word == item ? "]" : "");
    }
    g_string_append(out, starts_sentence(batch, end) ? "" : " …");
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    const Errors *errors = self;
    const LkBatch *batch = &outcome->items.batch;
    g_autoptr(GArray) mistakes = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t item = 0; item < batch->count; item++)
        if (outcome->predicted[item] != outcome->items.labels[item])
            g_array_append_val(mistakes, item);
    g_array_sort_with_data(mistakes, surer_first, (void *)outcome);

    LkTable *table = lk_report_table(out, "The most confident mistakes", LK_TABLE_PLAIN,
                                     LK_COLUMNS("item", "gold", "predicted", "confidence", "text"));
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(mistakes->len, (size_t)errors->top); i++) {
        size_t item = g_array_index(mistakes, size_t, i);
        g_string_truncate(text, 0);
        if (batch->unit == LK_UNIT_WORD)
            append_in_context(text, errors, batch, item);
        else
            append_shortened(text, batch->texts[item], errors->max_characters);
        lk_table_count(table, item + 1);
        lk_table_string(table, outcome->labels->names[outcome->items.labels[item]]);
        lk_table_string(table, outcome->labels->names[outcome->predicted[item]]);
        lk_table_real(table, outcome->scores->confidences[item]);
        lk_table_text(table, (LkText){text->str, text->len});
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "errors",
          .summary = "the most confident mistakes, each word in its context",
          .flags = LK_SKIPS_SCORE_ROWS, .options = options, .instance_size = sizeof(Errors),
          .evaluate = evaluate);
