/* Accuracy and log loss, and precision, recall and F1 per label with their averages. */
#include "label-options.h"

#include <math.h>

enum { LABELS_AUTO, LABELS_UNION, LABELS_GOLD };

typedef struct {
    int labels;
    LkList ignore_labels;
} Report;

static const LkOption options[] = {
    {LK_FIELD(Report, labels),
     .help = "what to average over: labels that are gold or predicted, or only the gold ones; auto "
             "is union in a run and gold in `eval`",
     .type = LK_OPTION_CHOICE, .default_value = "auto",
     .choices = LK_CHOICES("auto", "union", "gold")},
    {LK_FIELD(Report, ignore_labels),
     .help = "labels to leave out of the table and the averages; accuracy still counts their items",
     .type = LK_OPTION_NAMES},
    {0},
};

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    return check_label_option("ignore_labels", &((const Report *)self)->ignore_labels,
                              loading->shape, error);
}

static uint8_t *choose_labels(const Report *report, const LkOutcome *outcome,
                              const LkTally *tallies)
{
    const LkLabels *labels = outcome->labels;
    uint8_t *counted = g_memdup2(outcome->averaged, labels->count);
    for (size_t label = 0; report->labels != LABELS_AUTO && label < labels->count; label++)
        counted[label] =
            tallies[label].gold || (report->labels == LABELS_UNION && tallies[label].predicted);
    for (size_t i = 0; i < report->ignore_labels.count; i++) {
        int32_t label = lk_labels_find(labels, report->ignore_labels.names[i]);
        if (label != LK_NO_LABEL)
            counted[label] = FALSE;
    }
    return counted;
}

static gboolean evaluate(const void *self, const LkOutcome *outcome, LkReport *out,
                         G_GNUC_UNUSED GError **error)
{
    const Report *report = self;
    const LkLabels *labels = outcome->labels;
    g_autofree LkTally *tallies = lk_outcome_tally(outcome);
    g_autofree uint8_t *counted = choose_labels(report, outcome, tallies);
    if (report->labels == LABELS_GOLD || report->ignore_labels.count ||
        memcmp(counted, outcome->averaged, labels->count) != 0)
        lk_report_averaged_labels(out, counted, labels->count);

    LkTable *table = lk_report_table(out, "Per label", LK_TABLE_BARS,
                                     LK_COLUMNS("label", "precision", "recall", "f1", "items"));
    for (size_t label = 0; label < labels->count; label++) {
        LkTally tally = tallies[label];
        if (!counted[label])
            continue;
        lk_table_string(table, labels->names[label]);
        lk_table_real(table, ratio(tally.correct, tally.predicted));
        lk_table_real(table, ratio(tally.correct, tally.gold));
        lk_table_real(table, lk_tally_f1(tally));
        lk_table_count(table, tally.gold);
    }

    LkOutcome chosen = *outcome;
    chosen.averaged = counted;
    for (const char *const *name =
             LK_CHOICES("accuracy", "macro_precision", "macro_recall", "macro_f1",
                        "weighted_precision", "weighted_recall", "weighted_f1", "log_loss");
         *name; name++) {
        double score = lk_outcome_score(&chosen, *name);
        if (!isnan(score))
            lk_report_metric(out, *name, score);
    }
    return TRUE;
}

LK_PLUGIN(
        .kind = LK_EVALUATOR, .name = "report",
        .summary =
            "accuracy; log loss; precision, recall and F1 per label, with macro and weighted means",
        .flags = LK_SKIPS_SCORE_ROWS, .options = options, .instance_size = sizeof(Report),
        .load = load, .evaluate = evaluate);
