/* An evaluator: how many items are answered with enough confidence, and how many rightly. */
#include <lidkit/plugin.h>

typedef struct {
    LkList thresholds;
} Coverage;

static const LkOption options[] = {
    {.name = "thresholds",
     .help = "the least confidence that counts as an answer, for each row",
     .type = LK_OPTION_REALS,
     .offset = offsetof(Coverage, thresholds),
     .default_value = "0.5, 0.9",
     .max = 1},
    {0},
};

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    const LkList *thresholds = &((const Coverage *)self)->thresholds;
    size_t count = outcome->items.batch.count;
    LkTable *table = lk_report_table(out, "Coverage", LK_TABLE_BARS,
                                     LK_COLUMNS("confidence", "answered", "accuracy"));
    for (size_t row = 0; row < thresholds->count; row++) {
        double answered = 0, correct = 0;
        for (size_t item = 0; item < count; item++) {
            if (outcome->scores->confidences[item] >= thresholds->numbers[row]) {
                answered++;
                correct += outcome->predicted[item] == outcome->items.labels[item];
            }
        }
        lk_table_real(table, thresholds->numbers[row]);
        lk_table_real(table, answered / (double)count);
        lk_table_real(table, correct / answered); /* 0 / 0 leaves the cell empty */
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "coverage",
          .summary = "the share answered, and its accuracy, by confidence", .options = options,
          .instance_size = sizeof(Coverage), .evaluate = evaluate);
