/* Whether confidence means what it says. Answers fall into equal bins (low, high] by confidence:
 *     expected calibration error = sum over bins of (share of answers) |accuracy - confidence|
 * An item on which the model abstains has no confidence, and is left out. */
#include <lidkit/plugin.h>
#include <math.h>

typedef struct {
    int bins;
} Calibration;

static const LkOption options[] = {
    {LK_FIELD(Calibration, bins),
     .help = "how many equal ranges of confidence to compare with their accuracy",
     .type = LK_OPTION_INT, .default_value = "10", .min = 1, .max = 1000},
    {0},
};

typedef struct {
    size_t answers, correct;
    double confidence; /* their sum */
} Bin;

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    int bin_count = ((const Calibration *)self)->bins;
    g_autofree Bin *bins = g_new0(Bin, bin_count);
    size_t answers = 0;
    for (size_t item = 0; item < outcome->items.batch.count; item++) {
        if (outcome->scores->decisions[item] == LK_NO_LABEL)
            continue;
        float confidence = outcome->scores->confidences[item];
        Bin *bin = &bins[(int)fminf(fmaxf(ceilf(confidence * bin_count), 1), bin_count) - 1];
        bin->answers++;
        bin->correct += outcome->predicted[item] == outcome->items.labels[item];
        bin->confidence += confidence;
        answers++;
    }

    LkTable *table = lk_report_table(out, "Reliability", LK_TABLE_CURVES,
                                     LK_COLUMNS("confidence", "accuracy", "items"));
    double gaps = 0;
    for (const Bin *bin = bins; bin < bins + bin_count; bin++) {
        if (!bin->answers)
            continue;
        gaps += fabs(bin->correct - bin->confidence);
        lk_table_real(table, bin->confidence / bin->answers);
        lk_table_real(table, (double)bin->correct / bin->answers);
        lk_table_count(table, bin->answers);
    }
    lk_report_metric(out, "expected_calibration_error", answers ? gaps / answers : 0);
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "calibration",
          .summary = "accuracy at each level of confidence, and the expected calibration error",
          .flags = LK_SKIPS_SCORE_ROWS, .options = options, .instance_size = sizeof(Calibration),
          .evaluate = evaluate);
