/* A judge is a config's evaluators, loaded, with the metric that ranks. */
#pragma once

#include "lib/training/labels.h"
#include "reported-metric.h"

/* What a judge needs to know of the items that it scores. */
typedef struct {
    const LkLabelTable *labels; /* holds LK_UNDETERMINED */
    const LkItems *items;
    const uint8_t *unseen;        /* as in LkOutcome */
    const float *probabilities;   /* of each item's label, for scores that have no rows */
    gboolean lacks_probabilities; /* as in LkOutcome */
    /* By default, labels below this index are averaged when they are predicted, even if no item
     * has them. */
    size_t averaged_if_predicted;
} LkGold;

typedef struct {
    LkSession *session;
    GPtrArray *evaluators;            /* their steps */
    const char *metric;               /* its name in results */
    const LkStandardMetric *standard; /* or else, */
    LkReportedMetric reported;
    gboolean lowest_is_best;
    gboolean reads_rows;
} LkJudge;

/* Whether any of them may read the probability of any label. */
gboolean lk_evaluators_read_rows(const LkGraph *graph);
gboolean lk_any_evaluator_has(const LkGraph *graph, LkPluginFlags flag);

/* Fails if no evaluator reports the graph's metric for these items. With `has_all_labels`, an
 * evaluator may refuse an option that names a label which `gold` lacks. */
LkJudge *lk_judge_new(const LkGraph *graph, const LkGold *gold, gboolean has_all_labels,
                      LkSession *session, GError **error);
void lk_judge_free(LkJudge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkJudge, lk_judge_free)

/* Fails if the metric needs probabilities, which a file of predictions lacks. */
gboolean lk_judge_takes_predictions(const LkJudge *judge, GError **error);

/* The outcome of some scores, which it borrows, averaging the default labels. */
LkOutcome lk_outcome_make(const LkGold *gold, const LkScores *scores);
void lk_outcome_clear(LkOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkOutcome, lk_outcome_clear)

/* An array with each evaluator's report. The first evaluator that chooses the labels to average
 * changes them in `outcome`. */
json_t *lk_judge_report(const LkJudge *judge, LkOutcome *outcome, GError **error);
