/* The confusion matrix, over the labels that are gold or predicted. */
#include <lidkit/plugin.h>

enum { ROWS_GOLD, ROWS_PREDICTED };

typedef struct {
    int rows;
    int max_labels;
} Confusion;

static const LkOption options[] = {
    {LK_FIELD(Confusion, rows), .help = "what a row stands for; the columns stand for the other",
     .type = LK_OPTION_CHOICE, .default_value = "gold", .choices = LK_CHOICES("gold", "predicted")},
    {LK_FIELD(Confusion, max_labels),
     .help = "past this many labels, the rarest share one row and one column",
     .type = LK_OPTION_INT, .default_value = "400", .min = 1, .max = 2000},
    {0},
};

static size_t occurrences(LkTally tally)
{
    return tally.gold + tally.predicted;
}

static int commoner_first(const void *left, const void *right, void *data)
{
    const LkTally *tallies = data;
    size_t first = occurrences(tallies[*(const size_t *)left]);
    size_t second = occurrences(tallies[*(const size_t *)right]);
    return (first < second) - (first > second);
}

/* Adds the names along an axis to `names`. Returns each label's place on it, for g_free(). */
static size_t *lay_out_axis(const LkOutcome *outcome, size_t max_labels, GPtrArray *names)
{
    const LkLabels *labels = outcome->labels;
    g_autofree LkTally *tallies = lk_outcome_tally(outcome);
    g_autoptr(GArray) present = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t label = 0; label < labels->count; label++)
        if (occurrences(tallies[label]))
            g_array_append_val(present, label);
    g_array_sort_with_data(present, commoner_first, tallies);
    g_autofree uint8_t *shown = g_new0(uint8_t, labels->count);
    for (size_t i = 0; i < MIN(present->len, max_labels); i++)
        shown[g_array_index(present, size_t, i)] = TRUE;

    size_t *places = g_new(size_t, labels->count);
    for (size_t label = 0, next = 0; label < labels->count; label++) {
        places[label] = shown[label] ? next++ : max_labels;
        if (shown[label])
            g_ptr_array_add(names, (char *)labels->names[label]);
    }
    if (present->len > max_labels)
        g_ptr_array_add(names, "(the rest)");
    return places;
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    const Confusion *confusion = self;
    gboolean by_gold = confusion->rows == ROWS_GOLD;
    g_autoptr(GPtrArray) headings = g_ptr_array_new();
    g_ptr_array_add(headings, by_gold ? "gold \\ predicted" : "predicted \\ gold");
    g_autofree size_t *places = lay_out_axis(outcome, confusion->max_labels, headings);
    size_t size = headings->len - 1;
    g_ptr_array_add(headings, NULL);

    const int32_t *row_labels = by_gold ? outcome->items.labels : outcome->predicted;
    const int32_t *column_labels = by_gold ? outcome->predicted : outcome->items.labels;
    g_autofree int64_t *counts = g_new0(int64_t, size * size);
    for (size_t item = 0; item < outcome->items.batch.count; item++)
        counts[places[row_labels[item]] * size + places[column_labels[item]]]++;

    LkTable *table = lk_report_table(out, "Confusion matrix", LK_TABLE_HEAT_MAP,
                                     (const char *const *)headings->pdata);
    for (size_t row = 0; row < size; row++) {
        lk_table_string(table, headings->pdata[row + 1]);
        for (size_t column = 0; column < size; column++)
            lk_table_count(table, counts[row * size + column]);
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "confusion",
          .summary = "the confusion matrix: how often each label is taken for each other",
          .flags = LK_SKIPS_SCORE_ROWS, .options = options, .instance_size = sizeof(Confusion),
          .evaluate = evaluate);
