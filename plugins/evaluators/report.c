/* Accuracy, and precision, recall and F1 per label with their averages. As in scikit-learn, an
 * undefined ratio counts as 0, and macro F1 is the plain mean of the labels' F1. */
#include <lidkit/plugin.h>

enum { LABELS_UNION, LABELS_GOLD };

typedef struct {
    int labels;
    LkList ignore_labels;
} Report;

static const LkOption options[] = {
    {LK_FIELD(Report, labels),
     .help = "what to average over: labels that are gold or predicted, or only the gold ones",
     .type = LK_OPTION_CHOICE, .default_value = "union", .choices = LK_CHOICES("union", "gold")},
    {LK_FIELD(Report, ignore_labels),
     .help = "labels to leave out of the table and the averages; accuracy still counts their items",
     .type = LK_OPTION_NAMES},
    {0},
};

typedef struct {
    double precision, recall, f1, weight;
} Sums;

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void add_label(Sums *sums, LkTally tally, double weight)
{
    sums->precision += weight * ratio(tally.correct, tally.predicted);
    sums->recall += weight * ratio(tally.correct, tally.gold);
    sums->f1 += weight * lk_tally_f1(tally);
    sums->weight += weight;
}

static uint8_t *choose_labels(const Report *report, const LkLabels *labels, const LkTally *tallies)
{
    uint8_t *counted = g_new(uint8_t, labels->count);
    for (size_t label = 0; label < labels->count; label++)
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
    g_autofree uint8_t *counted = choose_labels(report, labels, tallies);
    if (report->labels == LABELS_GOLD || report->ignore_labels.count)
        lk_report_averaged_labels(out, counted, labels->count);

    LkTable *table = lk_report_table(out, "Per label", LK_TABLE_BARS,
                                     LK_COLUMNS("label", "precision", "recall", "f1", "items"));
    Sums macro = {0}, weighted = {0};
    size_t correct = 0, items = 0;
    for (size_t label = 0; label < labels->count; label++) {
        LkTally tally = tallies[label];
        correct += tally.correct;
        items += tally.gold;
        if (!counted[label])
            continue;
        add_label(&macro, tally, 1);
        add_label(&weighted, tally, tally.gold);
        lk_table_string(table, labels->names[label]);
        lk_table_real(table, ratio(tally.correct, tally.predicted));
        lk_table_real(table, ratio(tally.correct, tally.gold));
        lk_table_real(table, lk_tally_f1(tally));
        lk_table_count(table, tally.gold);
    }

    lk_report_metric(out, "accuracy", ratio(correct, items));
    lk_report_metric(out, "macro_precision", ratio(macro.precision, macro.weight));
    lk_report_metric(out, "macro_recall", ratio(macro.recall, macro.weight));
    lk_report_metric(out, "macro_f1", ratio(macro.f1, macro.weight));
    lk_report_metric(out, "weighted_precision", ratio(weighted.precision, weighted.weight));
    lk_report_metric(out, "weighted_recall", ratio(weighted.recall, weighted.weight));
    lk_report_metric(out, "weighted_f1", ratio(weighted.f1, weighted.weight));
    return TRUE;
}

LK_PLUGIN(.kind = LK_EVALUATOR, .name = "report",
          .summary = "accuracy; precision, recall and F1 per label, with macro and weighted means",
          .options = options, .instance_size = sizeof(Report), .evaluate = evaluate);
