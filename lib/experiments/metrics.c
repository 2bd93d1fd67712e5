/* As in scikit-learn, an undefined ratio counts as 0, and macro F1 is the plain mean of the labels'
 * F1. */
#include "metrics.h"

#include <math.h>

/* A gold label that the model rules out, or lacks, costs as much as this probability. */
#define LEAST_PROBABILITY 1e-15

static double precision(LkTally tally)
{
    return tally.correct ? (double)tally.correct / (double)tally.predicted : 0;
}

static double recall(LkTally tally)
{
    return tally.correct ? (double)tally.correct / (double)tally.gold : 0;
}

static const LkStandardMetric standard_metrics[] = {
    {"accuracy", recall, LK_MEAN_BY_ALL_ITEMS},
    {"macro_precision", precision, LK_MEAN_OF_LABELS},
    {"macro_recall", recall, LK_MEAN_OF_LABELS},
    {"macro_f1", lk_tally_f1, LK_MEAN_OF_LABELS},
    {"weighted_precision", precision, LK_MEAN_BY_ITEMS},
    {"weighted_recall", recall, LK_MEAN_BY_ITEMS},
    {"weighted_f1", lk_tally_f1, LK_MEAN_BY_ITEMS},
    {"log_loss", NULL, LK_MEAN_BY_ALL_ITEMS},
};

const LkStandardMetric *lk_standard_metric(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(standard_metrics); i++)
        if (g_ascii_strcasecmp(standard_metrics[i].name, name) == 0)
            return &standard_metrics[i];
    return NULL;
}

void lk_add_standard_names(GStrvBuilder *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(standard_metrics); i++)
        g_strv_builder_add(names, standard_metrics[i].name);
}

double lk_tallies_score(const LkStandardMetric *metric, const LkTally *tallies,
                        const uint8_t *averaged, size_t count)
{
    size_t items = 0;
    double sum = 0;
    double total_weight = 0;
    for (size_t label = 0; label < count; label++) {
        items += tallies[label].gold;
        if (metric->mean != LK_MEAN_BY_ALL_ITEMS && !averaged[label])
            continue;
        double weight = metric->mean == LK_MEAN_OF_LABELS ? 1 : (double)tallies[label].gold;
        sum += metric->of_label == recall && metric->mean != LK_MEAN_OF_LABELS
                   ? (double)tallies[label].correct /* exactly, so that equal scores tie */
                   : weight * metric->of_label(tallies[label]);
        total_weight += weight;
    }
    return total_weight > 0 ? sum / total_weight : items ? 0 : NAN;
}

/* To abstain is to find all labels equally likely. */
double lk_item_loss(const LkOutcome *outcome, size_t item)
{
    const LkScores *scores = outcome->scores;
    if (outcome->lacks_probabilities)
        return NAN;
    if (scores->decisions[item] == LK_NO_LABEL)
        return log((double)scores->labels->count);
    return -log(fmax(outcome->gold_probabilities[item], LEAST_PROBABILITY));
}

LkTally *lk_fold_tally(const LkFoldOutcome *fold)
{
    const LkOutcome *outcome = fold->outcome;
    LkTally *tallies = g_new0(LkTally, outcome->labels->count);
    for (size_t i = 0; i < outcome->items.batch.count; i++) {
        if (!lk_fold_holds(fold, i))
            continue;
        int32_t gold = outcome->items.labels[i];
        tallies[gold].gold++;
        tallies[gold].correct += outcome->predicted[i] == gold;
        tallies[outcome->predicted[i]].predicted++;
    }
    return tallies;
}

uint8_t *lk_fold_averaged(const LkFoldOutcome *fold)
{
    const LkOutcome *outcome = fold->outcome;
    g_autofree LkTally *tallies = fold->folds ? lk_fold_tally(fold) : NULL;
    uint8_t *averaged = g_memdup2(outcome->averaged, outcome->labels->count);
    for (size_t label = 0; tallies && label < outcome->labels->count; label++)
        if (tallies[label].gold + tallies[label].predicted == 0)
            averaged[label] = FALSE;
    return averaged;
}

static double mean_loss(const LkFoldOutcome *fold)
{
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < fold->outcome->items.batch.count; i++) {
        if (lk_fold_holds(fold, i)) {
            sum += lk_item_loss(fold->outcome, i);
            count++;
        }
    }
    return count > 0 ? sum / count : NAN;
}

double lk_fold_score(const LkFoldOutcome *fold, const LkStandardMetric *metric)
{
    if (!metric->of_label)
        return mean_loss(fold);
    g_autofree LkTally *tallies = lk_fold_tally(fold);
    g_autofree uint8_t *averaged = lk_fold_averaged(fold);
    return lk_tallies_score(metric, tallies, averaged, fold->outcome->labels->count);
}

LkTally *lk_outcome_tally(const LkOutcome *outcome)
{
    return lk_fold_tally(&(LkFoldOutcome){.outcome = outcome});
}

double lk_outcome_score(const LkOutcome *outcome, const char *metric)
{
    const LkStandardMetric *standard = lk_standard_metric(metric);
    return standard ? lk_fold_score(&(LkFoldOutcome){.outcome = outcome}, standard) : NAN;
}
